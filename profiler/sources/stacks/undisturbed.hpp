#pragma once

#include <pthread.h>

#include <cerrno>
#include <csignal>

namespace sonde::stacks {

/// For a thread of the program that takes a lock of this library's. It puts off cancellation, and
/// the program's signals, whose handlers may call exit() and so come back for that lock. It keeps
/// errno.
class Undisturbed {
 public:
  Undisturbed() {
    sigset_t all;
    ::sigfillset(&all);
    ::pthread_sigmask(SIG_BLOCK, &all, &mask_before_);
    ::pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state_before_);
  }
  Undisturbed(const Undisturbed&) = delete;
  Undisturbed& operator=(const Undisturbed&) = delete;
  ~Undisturbed() {
    ::pthread_setcancelstate(cancel_state_before_, nullptr);
    ::pthread_sigmask(SIG_SETMASK, &mask_before_, nullptr);
    errno = errno_before_;
  }

 private:
  int errno_before_ = errno;
  int cancel_state_before_ = 0;
  sigset_t mask_before_{};
};

}  // namespace sonde::stacks
