// An archive of libotf2 that is safe to write in a host. After a failed write, the library by
// itself frees its buffer twice, or goes on and reports success; after a failed allocation it may
// abort.
#pragma once

#include <otf2/otf2.h>

#include <string>

#include "support/headroom.hpp"

namespace sonde::output {

/// While it exists, a call of the library on this thread throws at its first error, from inside
/// the library. Only one may exist at a time.
class Otf2Archive {
 public:
  Otf2Archive(const std::string& directory, const std::string& name, support::Headroom headroom);
  Otf2Archive(const Otf2Archive&) = delete;
  Otf2Archive& operator=(const Otf2Archive&) = delete;
  ~Otf2Archive();

  [[nodiscard]] OTF2_Archive* get() const { return archive_; }

  /// Comes before records of up to that many bytes are written. Throws std::runtime_error if they
  /// would not leave the headroom on the disk.
  void expect(std::uint64_t bytes);
  /// The library holds nothing that is still to be written.
  void note_flushed() { unwritten_ = 0; }
  void close();

  // For the few errors that the library only returns.
  static void check(OTF2_ErrorCode code);
  template <class T>
  static T* checked(T* pointer) {
    if (pointer == nullptr) check(OTF2_ERROR_MEM_ALLOC_FAILED);
    return pointer;
  }

 private:
  class ErrorHandler {
   public:
    ErrorHandler();
    ErrorHandler(const ErrorHandler&) = delete;
    ErrorHandler& operator=(const ErrorHandler&) = delete;
    ~ErrorHandler();

   private:
    OTF2_ErrorCallback before_;
  };

  std::string directory_;
  support::Headroom headroom_;
  std::uint64_t expected_ = 0;   ///< all bytes so far
  std::uint64_t unwritten_ = 0;  ///< of those, the most that may not be on the disk yet
  ErrorHandler handler_;
  OTF2_Archive* archive_ = nullptr;
};

}  // namespace sonde::output
