// The signal by which a timer interrupts a thread.
//
// It is the signal that glibc keeps for making setuid() reach all threads. glibc does not let a
// program block that signal, wait for it or set its handler, so the program never sees a sample,
// and threads that block all signals are sampled too. The kernel discards a timer's signal at exec.
#pragma once

#include <csignal>

namespace sonde::sampler {

using Handler = void(const siginfo_t& info, ucontext_t& context);

/// Has the signals of timers call `handler` on the thread's signal stack, and returns their number.
/// The process must have started a thread. Where glibc's signal cannot be used, it is SIGURG, and
/// this throws std::runtime_error if the program has a handler for SIGURG.
int install_handler(Handler* handler);

}  // namespace sonde::sampler
