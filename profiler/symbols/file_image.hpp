#pragma once

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <span>
#include <utility>

namespace sonde::symbols {

/// A file mapped into memory, where it outlives its name. It holds no descriptor and allocates
/// nothing. A file that cannot be read is empty.
class FileImage {
 public:
  explicit FileImage(const char* path) noexcept {
    const int fd = ::open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0) return;
    ::fstat(fd, &status_);
    void* mapped = ::mmap(nullptr, status_.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
    if (mapped != MAP_FAILED) start_ = static_cast<char*>(mapped);
    ::close(fd);
  }
  FileImage(FileImage&& other) noexcept
      : start_(std::exchange(other.start_, nullptr)), status_(other.status_) {}
  FileImage& operator=(FileImage&&) = delete;
  ~FileImage() {
    if (start_ != nullptr) ::munmap(start_, status_.st_size);
  }

  [[nodiscard]] std::span<const char> bytes() const {
    return {start_, start_ != nullptr ? static_cast<std::size_t>(status_.st_size) : 0};
  }
  /// Whether `file` is the one that was mapped, changed or not.
  [[nodiscard]] bool is_of(const struct stat& file) const { return file.st_ino == status_.st_ino; }
  /// Whether `file` is the one that was mapped, and unchanged.
  [[nodiscard]] bool is_as(const struct stat& file) const {
    return is_of(file) && file.st_size == status_.st_size &&
           file.st_mtim.tv_sec == status_.st_mtim.tv_sec &&
           file.st_mtim.tv_nsec == status_.st_mtim.tv_nsec;
  }

 private:
  char* start_ = nullptr;
  struct stat status_ {};
};

}  // namespace sonde::symbols
