#pragma once

#include <dirent.h>
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>

#include "support/numbers.hpp"

namespace sonde::support {

/// Visits the entries of a directory such as /proc/self/task, and returns whether it saw them all.
/// Unlike opendir(), it calls neither the host's allocator nor a tool that follows its files.
/// `visit` must not throw.
template <class Visit>
bool for_numbers_in(const char* directory, Visit visit) noexcept {
  const long fd = ::syscall(SYS_openat, AT_FDCWD, directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (fd < 0) return false;
  alignas(dirent64) std::array<char, 4096> entries{};
  long bytes = 0;
  while ((bytes = ::syscall(SYS_getdents64, fd, entries.data(), entries.size())) > 0) {
    for (long at = 0; at < bytes;) {
      const auto* entry = reinterpret_cast<const dirent64*>(entries.data() + at);
      if (const auto number = number_in<int>(entry->d_name)) visit(*number);
      at += entry->d_reclen;
    }
  }
  ::syscall(SYS_close, fd);
  return bytes == 0;
}

}  // namespace sonde::support
