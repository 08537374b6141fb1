// File descriptors that a library can use without taking or closing one that its host expects.
#pragma once

#include <sys/types.h>

#include <optional>
#include <string_view>

namespace sonde::support {

/// Tells files apart, whatever their names and descriptors.
struct FileIdentity {
  dev_t device;
  ino_t inode;
  bool has_name;  ///< a deleted file's inode may be given to a new one

  /// Nothing if the descriptor is not open.
  static std::optional<FileIdentity> of(int fd) noexcept;
  [[nodiscard]] bool is_open_as(int fd) const noexcept;
  [[nodiscard]] bool is_at(const char* path) const noexcept;
};

/// A copy of a descriptor, under a number far above those that the host is given, and above its
/// limit if that can be done. It is closed at exec, and not when this object goes.
class KeptFile {
 public:
  constexpr KeptFile() = default;
  explicit KeptFile(int fd) noexcept;

  /// Negative if there is no copy or the host has closed it, whatever it has opened under that
  /// number since.
  [[nodiscard]] int fd() const noexcept {
    return identity_ && identity_->is_open_as(number_) ? number_ : -1;
  }
  /// The number that the copy was given.
  [[nodiscard]] int number() const noexcept { return number_; }

 private:
  int number_ = -1;
  std::optional<FileIdentity> identity_;
};

/// Writes all of `text`, and waits for room if the descriptor does not block. If it returns false,
/// errno says why.
bool write_all(int fd, std::string_view text) noexcept;

/// Gives the calling thread a table of descriptors of its own, empty but for `kept` if that is not
/// negative. False if the system refuses, and the thread still shares the host's table.
bool use_own_descriptors(int kept) noexcept;

/// For a thread with a table of its own: takes up the low numbers, so that its files get numbers
/// that neither the host nor a thread with another `index` is likely to have. Sanitizers and I/O
/// profilers know a file by its number alone.
void skip_low_descriptors(unsigned index) noexcept;

}  // namespace sonde::support
