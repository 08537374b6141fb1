// The signal by which a timer interrupts a thread.
//
// It is the signal that glibc keeps for making setuid() reach all threads. glibc does not let a
// program block that signal, wait for it or set its handler, so the program never sees a sample,
// and threads that block all signals are sampled too. The kernel discards a timer's signal at exec.
#pragma once

#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <stdexcept>
#include <string_view>

#include "sources/sampler/capture.hpp"
#include "support/machine.hpp"

namespace sonde::sampler {

constexpr int setxid_signal = 33;

using Action = void(int, siginfo_t*, void*);

/// What the system call takes. sigaction() itself refuses glibc's signals.
struct KernelAction {
  Action* action;
  unsigned long flags;
  void (*restorer)();
  std::uint64_t mask;
};

// Set before dispatch() is installed, and then only read, by the signal handlers of all threads.
inline Action* on_other = nullptr;

inline void dispatch(int signal, siginfo_t* info, void* context) {
  if (info->si_code == SI_TIMER) {
    const int errno_before = errno;
    capture(*info, *static_cast<ucontext_t*>(context));
    errno = errno_before;
  } else if (on_other != nullptr) {
    on_other(signal, info, context);
  }
}

/// gVisor keeps a timer's signal across exec, where glibc's would end the new program. And code
/// that ThreadSanitizer has instrumented must get its signals through the sanitizer.
inline bool needs_an_ordinary_signal() {
#if defined(__SANITIZE_THREAD__)
  return true;
#else
  return support::is_gvisor();
#endif
}

inline bool share_glibcs_signal() {
  KernelAction own{};
  ::syscall(SYS_rt_sigaction, setxid_signal, nullptr, &own, sizeof own.mask);
  if ((own.flags & SA_SIGINFO) == 0) return false;  // glibc has no handler there
  on_other = own.action;
  own = {dispatch, own.flags | SA_ONSTACK | SA_RESTART, own.restorer, ~std::uint64_t{0}};
  return ::syscall(SYS_rt_sigaction, setxid_signal, &own, nullptr, sizeof own.mask) == 0;
}

/// Has the signals of timers call capture() on the thread's signal stack, and returns their number.
/// The process must have started a thread. Where glibc's signal cannot be used, it is SIGURG, and
/// this throws std::runtime_error if the program has a handler for SIGURG.
inline int install_handler() {
  if (!needs_an_ordinary_signal() && share_glibcs_signal()) return setxid_signal;
  struct sigaction action {};
  ::sigaction(SIGURG, nullptr, &action);
  if (action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN)
    throw std::runtime_error("the program has a handler for SIGURG, which the sampler needs here");
  action.sa_sigaction = dispatch;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART;
  ::sigfillset(&action.sa_mask);
  ::sigaction(SIGURG, &action, nullptr);
  return SIGURG;
}

}  // namespace sonde::sampler
