// One thread of the program, with the timer on its CPU time and the stack for its samples.
#pragma once

#include <sys/types.h>
#include <ucontext.h>

#include <atomic>
#include <csignal>
#include <cstdint>

namespace sonde::sampler {

/// sigaltstack(), past the sampler's own definition.
int system_sigaltstack(const stack_t* wanted, stack_t* before);

/// It is never destroyed, since a signal may still name it, but it is used for one thread after
/// another. A timer on CPU time needs no permission, and never wakes a thread that sleeps.
class Thread {
 public:
  /// Null if there is no memory. It does not call the host's allocator.
  static Thread* create(std::uint32_t slot) noexcept;

  /// How many there may be. Each takes two mappings, address space and a timer, and the program
  /// must not run out of any of them.
  static std::uint64_t most();

  /// False if the thread has ended, or the system has no more timers.
  bool create_timer(int signal);
  void delete_timer();
  [[nodiscard]] bool has_timer() const { return timer_ >= 0; }
  /// A period of 0 stops it.
  void set_timer(std::uint64_t period_ns);

  // Any thread may call the functions above, under the lock of the table of threads. Only the
  // thread itself calls the functions below.

  /// A signal's frame takes up to 12 kB, which a coroutine's stack may not have. So the thread gets
  /// a signal stack, unless the program has given it a large one.
  void install_stack();
  void remove_stack() const;
  /// Stands in for sigaltstack(). The program sees only what it has set itself.
  int change_stack(const stack_t* wanted, stack_t* before);

  /// In the signal's handler: how many periods of CPU time the signal stands for.
  std::uint64_t on_signal(const siginfo_t& info, ucontext_t& context);
  [[nodiscard]] std::uint64_t period_ns() const { return period_ns_; }
  /// 0 for the main thread. Threads that live at the same time differ in it.
  [[nodiscard]] std::uint32_t number() const { return is_main_ ? 0 : slot_; }

  // The public data members belong to the table of threads, and are guarded by its lock. The
  // creating thread sets `routine` and `argument` before the new thread starts.
  pid_t id = 0;
  bool is_adopted = false;      ///< it tells of its own end
  std::uint64_t last_seen = 0;  ///< the last search that found it
  Thread* next = nullptr;
  void* (*routine)(void*) = nullptr;  ///< and its argument, from pthread_create()
  void* argument = nullptr;

 private:
  Thread(std::uint32_t slot, stack_t stack) : slot_(slot), stack_(stack) {}
  void arm(std::uint64_t first_ns, std::uint64_t period_ns) const;
  [[nodiscard]] int arm_stack() const;

  const std::uint32_t slot_;
  const stack_t stack_;
  stack_t programs_stack_{};  ///< while `stack_` stands in for it; of the thread itself

  // The thread's signal handler reads the atomic members while another thread may set the timer.
  std::atomic<int> timer_{-1};
  std::atomic<std::uint64_t> period_ns_{0};
  std::atomic<bool> awaits_first_signal_{false};
  std::atomic<bool> has_stack_{false};
  std::atomic<bool> is_main_{false};
};

}  // namespace sonde::sampler
