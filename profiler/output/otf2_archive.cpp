#include "output/otf2_archive.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <stdexcept>
#include <thread>
#include <utility>

namespace sonde::output {
namespace {

constexpr std::uint64_t event_chunk = 1U << 20U;
constexpr std::uint64_t definition_chunk = 4U << 20U;
constexpr std::uint64_t file_buffer = 4U << 20U;  ///< the library's own, behind the chunk

std::atomic<std::thread::id> writer;
bool has_failed = false;  ///< the library was left in the middle of a call

OTF2_ErrorCode on_error(void* /*unused*/, const char* /*file*/, std::uint64_t /*line*/,
                        const char* /*function*/, OTF2_ErrorCode code, const char* /*format*/,
                        va_list /*arguments*/) {
  if (std::this_thread::get_id() != writer || code == OTF2_WARNING || code == OTF2_DEPRECATED)
    return code;
  has_failed = true;
  Otf2Archive::check(code == OTF2_ABORT && errno == ENOMEM ? OTF2_ERROR_ENOMEM : code);
  return code;
}

/// One chunk for each buffer, where the library by itself would hold 128 MB before it wrote.
void* allocate(void* /*unused*/, OTF2_FileType /*unused*/, OTF2_LocationRef /*unused*/,
               void** chunk, std::uint64_t bytes) {
  return *chunk != nullptr ? nullptr : *chunk = std::malloc(bytes);
}

void free_all(void* /*unused*/, OTF2_FileType /*unused*/, OTF2_LocationRef /*unused*/, void** chunk,
              bool /*is_final*/) {
  std::free(std::exchange(*chunk, nullptr));
}

}  // namespace

Otf2Archive::ErrorHandler::ErrorHandler()
    : before_(OTF2_Error_RegisterCallback(on_error, nullptr)) {
  has_failed = false;
  writer = std::this_thread::get_id();
}

Otf2Archive::ErrorHandler::~ErrorHandler() { OTF2_Error_RegisterCallback(before_, nullptr); }

Otf2Archive::Otf2Archive(const std::string& directory, const std::string& name,
                         support::Headroom headroom)
    : directory_(directory),
      headroom_(headroom),
      archive_(checked(OTF2_Archive_Open(directory.c_str(), name.c_str(), OTF2_FILEMODE_WRITE,
                                         event_chunk, definition_chunk, OTF2_SUBSTRATE_POSIX,
                                         OTF2_COMPRESSION_NONE))) {
  static constexpr OTF2_FlushCallbacks flush{[](void*, OTF2_FileType, OTF2_LocationRef, void*,
                                                bool) -> OTF2_FlushType { return OTF2_FLUSH; },
                                             nullptr};
  static constexpr OTF2_MemoryCallbacks memory{allocate, free_all};
  check(OTF2_Archive_SetFlushCallbacks(archive_, &flush, nullptr));
  check(OTF2_Archive_SetMemoryCallbacks(archive_, &memory, nullptr));
  check(OTF2_Archive_SetSerialCollectiveCallbacks(archive_));
}

/// After an error of the library's, its buffers are left allocated, and one file open.
Otf2Archive::~Otf2Archive() {
  try {
    if (archive_ != nullptr && !has_failed) close();
  } catch (const std::exception&) {
    return;  // an earlier error is on its way to the user
  }
}

void Otf2Archive::close() {
  // The library calls gethostid(), in which glibc crashes if an allocation fails.
  void* volatile trial = std::malloc(event_chunk);
  std::free(checked(trial));
  check(OTF2_Archive_Close(std::exchange(archive_, nullptr)));
}

void Otf2Archive::expect(std::uint64_t bytes) {
  const int fd = ::open(directory_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  const std::uint64_t free = support::free_on_disk(fd);
  ::close(fd);
  if (!headroom_.allows(expected_ - unwritten_, unwritten_ + bytes, free))
    throw std::runtime_error(support::too_little_disk_space);
  expected_ += bytes;
  unwritten_ = std::min(unwritten_ + bytes, definition_chunk + file_buffer);
}

void Otf2Archive::check(OTF2_ErrorCode code) {
  if (code == OTF2_SUCCESS) return;
  if (code == OTF2_ERROR_ENOMEM || code == OTF2_ERROR_MEM_FAULT ||
      code == OTF2_ERROR_MEM_ALLOC_FAILED) {
    throw std::bad_alloc();
  }
  throw std::runtime_error(std::string("OTF2: ") + OTF2_Error_GetDescription(code));
}

}  // namespace sonde::output
