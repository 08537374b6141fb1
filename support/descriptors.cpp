#include "support/descriptors.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "support/proc_numbers.hpp"

namespace sonde::support {
namespace {

constexpr rlim_t room = 16;
constexpr rlim_t usual = 1024;  // the kernel's table grows to the highest number in use

int high_copy_of(int fd) {
  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  const rlimit raised{limit.rlim_cur + room, limit.rlim_max};
  const bool is_raised = limit.rlim_cur < usual + room && ::setrlimit(RLIMIT_NOFILE, &raised) == 0;
  const rlim_t end = std::min(is_raised ? raised.rlim_cur : limit.rlim_cur, usual + room);
  const int copy = ::fcntl(fd, F_DUPFD_CLOEXEC, static_cast<int>(std::max(end, room + 3) - room));
  if (is_raised) ::setrlimit(RLIMIT_NOFILE, &limit);
  return copy;
}

bool matches(const FileIdentity& identity, const struct stat& status) {
  return status.st_dev == identity.device && status.st_ino == identity.inode &&
         (identity.has_name || status.st_nlink == 0);
}

/// By its number, since C libraries before 2021 do not know it.
bool close_range(unsigned first, unsigned last, unsigned flags) {
  constexpr long sys_close_range = 436;
  return ::syscall(sys_close_range, first, last, flags) == 0;
}

}  // namespace

std::optional<FileIdentity> FileIdentity::of(int fd) noexcept {
  struct stat status {};
  if (::fstat(fd, &status) != 0) return std::nullopt;
  return FileIdentity{status.st_dev, status.st_ino, status.st_nlink > 0};
}

bool FileIdentity::is_open_as(int fd) const noexcept {
  struct stat status {};
  return ::fstat(fd, &status) == 0 && matches(*this, status);
}

bool FileIdentity::is_at(const char* path) const noexcept {
  struct stat status {};
  return ::stat(path, &status) == 0 && matches(*this, status);
}

KeptFile::KeptFile(int fd) noexcept
    : number_(high_copy_of(fd)), identity_(FileIdentity::of(number_)) {}

bool write_all(int fd, std::string_view text) noexcept {
  while (!text.empty()) {
    const ssize_t written = ::write(fd, text.data(), text.size());
    if (written > 0) {
      text.remove_prefix(static_cast<std::size_t>(written));
    } else if (errno == EAGAIN) {
      pollfd room{fd, POLLOUT, 0};
      ::poll(&room, 1, -1);
    } else if (errno != EINTR) {
      return false;
    }
  }
  return true;
}

bool use_own_descriptors(int kept) noexcept {
  constexpr unsigned close_range_unshare = 2;
  if (close_range(kept + 1, ~0U, close_range_unshare))
    return kept <= 0 || close_range(0, kept - 1, 0);
  // Linux before 5.9. Containers may forbid this call, and allow the one above.
  if (::unshare(CLONE_FILES) != 0) return false;
  ::syscall(SYS_close, 0);  // makes room for the listing, which is then number 0
  for_numbers_in("/proc/thread-self/fd", [&](int fd) {
    if (fd != kept && fd != 0) ::syscall(SYS_close, fd);
  });
  return true;
}

void skip_low_descriptors(unsigned index) noexcept {
  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  const long first =
      static_cast<long>(std::min(limit.rlim_cur, usual)) - static_cast<long>((index + 2) * room);
  // By system calls, which those tools do not see.
  const long filler = ::syscall(SYS_openat, AT_FDCWD, "/", O_PATH);
  for (long fd = filler; fd >= 0 && fd + 1 < first;) fd = ::syscall(SYS_dup, filler);
}

}  // namespace sonde::support
