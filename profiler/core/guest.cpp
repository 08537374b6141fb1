#include "core/guest.hpp"

#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <climits>
#include <cstdio>

#include "support/descriptors.hpp"
#include "support/proc_numbers.hpp"
#include "support/text.hpp"

namespace sonde::core {

GuestScope::GuestScope() : errno_before_(errno) {
  ::pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state_before_);
  std::fegetenv(&floating_point_before_);
  std::fesetenv(FE_DFL_ENV);
  ::sigemptyset(&held_);
  ::sigaddset(&held_, SIGPIPE);
  ::sigaddset(&held_, SIGXFSZ);
  ::pthread_sigmask(SIG_BLOCK, &held_, &mask_before_);
  for (const int signal : {SIGPIPE, SIGXFSZ}) {  // what the host blocks, it collects itself
    if (::sigismember(&mask_before_, signal) != 0) ::sigdelset(&held_, signal);
  }
}

GuestScope::~GuestScope() {
  const timespec no_wait{};
  while (::sigtimedwait(&held_, nullptr, &no_wait) > 0) continue;
  ::pthread_sigmask(SIG_SETMASK, &mask_before_, nullptr);
  ::pthread_setcancelstate(cancel_state_before_, nullptr);
  std::fesetenv(&floating_point_before_);
  errno = errno_before_;
}

void warn(std::string_view message) noexcept {
  const GuestScope guest;
  try {
    streams::write(streams::Stream::error, "sonde: " + support::without_controls(message) + '\n');
  } catch (const std::bad_alloc&) {
    std::array<char, 256> line{"sonde: "};
    std::size_t length = std::string_view(line.data()).size();
    for (const char letter : message.substr(0, line.size() - length - 1))
      line[length++] = letter >= ' ' && letter <= '~' ? letter : '?';
    line[length++] = '\n';
    streams::write(streams::Stream::error, {line.data(), length});
  }
}

namespace streams {
namespace {

using Path = std::array<char, 64>;

struct Original {
  std::optional<support::FileIdentity> identity;  ///< nothing if it was closed from the start
  std::array<char, PATH_MAX> path{};
  support::KeptFile copy;
  std::atomic<bool> has_copy{false};  ///< publishes `copy` to other threads

  void remember(const char* link, int fd) {
    identity = support::FileIdentity::of(fd);
    if (::readlink(link, path.data(), path.size() - 1) < 0 || path[0] != '/') path[0] = 0;
  }
  [[nodiscard]] int kept() const { return has_copy ? copy.fd() : -1; }
};

Original& original_of(Stream stream) {
  static constinit std::array<Original, 2> both;
  [[maybe_unused]] static const bool once = [] {
    both[0].remember("/proc/self/fd/1", STDOUT_FILENO);
    both[1].remember("/proc/self/fd/2", STDERR_FILENO);
    return true;
  }();
  return both[static_cast<int>(stream) - 1];
}

/// A child measures nothing, and one that becomes a daemon must not keep its parent's pipe open.
void close_copies_in_child() {
  for (const Stream stream : {Stream::out, Stream::error}) {
    Original& original = original_of(stream);
    if (const int fd = original.kept(); fd >= 0) ::close(fd);
    original.has_copy = false;
  }
}

/// A new descriptor, by the stream's name or through a thread of Sonde's that still has the copy.
int reopen(const Original& original) {
  int fd = -1;
  const auto try_path = [&](const char* path) {
    if (fd >= 0 || !original.identity->is_at(path)) return;
    fd = ::open(path, O_WRONLY | O_APPEND | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
  };
  try_path(original.path.data());
  if (!original.has_copy) return fd;
  support::for_numbers_in("/proc/self/task", [&](int thread) {
    Path path{};
    std::snprintf(path.data(), path.size(), "/proc/self/task/%d/fd/%d", thread,
                  original.copy.number());
    try_path(path.data());
  });
  return fd;
}

}  // namespace

void remember() noexcept { original_of(Stream::error); }

void keep(Stream stream) noexcept {
  Original& original = original_of(stream);
  const int fd = static_cast<int>(stream);
  if (original.has_copy || !original.identity || !original.identity->is_open_as(fd)) return;
  [[maybe_unused]] static const int once =
      ::pthread_atfork(nullptr, nullptr, close_copies_in_child);
  original.copy = support::KeptFile(fd);
  original.has_copy = true;
}

int kept_stderr() noexcept { return original_of(Stream::error).kept(); }

int descriptor_of(Stream stream) noexcept {
  const Original& original = original_of(stream);
  const int fd = static_cast<int>(stream);
  return original.identity && original.identity->is_open_as(fd) ? fd : original.kept();
}

bool write(Stream stream, std::string_view text) noexcept {
  const Original& original = original_of(stream);
  if (!original.identity) return false;
  if (const int fd = static_cast<int>(stream); original.identity->is_open_as(fd)) {
    std::fflush(stream == Stream::out ? stdout : stderr);  // the program's text comes first
    return support::write_all(fd, text);
  }
  if (const int fd = original.kept(); fd >= 0) return support::write_all(fd, text);
  int fd = reopen(original);
  if (fd < 0 && stream == Stream::error) {
    Path name{};
    std::snprintf(name.data(), name.size(), "sonde-%d.txt", ::getpid());
    fd = ::open(name.data(), O_WRONLY | O_APPEND | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
  }
  if (fd < 0) return false;
  const bool is_written = support::write_all(fd, text);
  ::close(fd);
  return is_written;
}

}  // namespace streams
}  // namespace sonde::core
