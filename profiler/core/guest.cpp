#include "core/guest.hpp"

#include <pthread.h>

#include <array>
#include <cerrno>

#include "core/streams.hpp"
#include "support/text.hpp"

namespace sonde::core {
namespace {

thread_local volatile std::sig_atomic_t locking_depth = 0;

}  // namespace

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

Locking::Locking() { locking_depth = locking_depth + 1; }

Locking::~Locking() { locking_depth = locking_depth - 1; }

bool Locking::is_under_way() { return locking_depth > 0; }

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

}  // namespace sonde::core
