// One thread of the program, with the timer on its CPU time and the stack for its samples.
#pragma once

#include <pthread.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/types.h>
#include <ucontext.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstdint>
#include <ctime>
#include <limits>
#include <new>

#include "core/other_threads.hpp"

namespace sonde::sampler {

/// sigaltstack(), past the sampler's own definition.
inline int system_sigaltstack(const stack_t* wanted, stack_t* before) {
  return static_cast<int>(::syscall(SYS_sigaltstack, wanted, before));
}

/// It is never destroyed, since a signal may still name it, but it is used for one thread after
/// another. A timer on CPU time needs no permission, and never wakes a thread that sleeps.
/// Timers are used through system calls, since the C library's functions may allocate.
class Thread {
 public:
  /// Null if there is no memory. It does not call the host's allocator.
  static Thread* create(std::uint32_t slot) noexcept {
    // A guard page, the stack, and a page for this object.
    const auto page = static_cast<std::size_t>(::getpagesize());
    void* mapped = ::mmap(nullptr, stack_bytes + 2 * page, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (mapped == MAP_FAILED) return nullptr;
    ::mprotect(mapped, page, PROT_NONE);
    char* stack = static_cast<char*>(mapped) + page;
    timespec tick{};
    ::clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
    tick_ns = tick.tv_nsec;
    return new (stack + stack_bytes) Thread(slot, {stack, 0, stack_bytes});
  }

  /// How many there may be. Each takes two mappings, address space and a timer, and the program
  /// must not run out of any of them.
  static std::uint64_t most() {
    const auto limit_of = [](auto resource) {
      rlimit limit{};
      ::getrlimit(resource, &limit);
      return std::uint64_t{limit.rlim_cur};
    };
    const std::uint64_t bytes = std::min(limit_of(RLIMIT_AS), limit_of(RLIMIT_DATA));
    return std::min({2048UL, bytes / 32 / stack_bytes, limit_of(RLIMIT_SIGPENDING) / 2});
  }

  /// What pthread_getcpuclockid() gives, for a thread of which only the kernel's id is known.
  static clockid_t cpu_clock_of(pid_t id) {
    return static_cast<clockid_t>(~static_cast<unsigned>(id) << 3U | 6U);
  }

  void assign_to(pid_t thread) {
    id = thread;
    is_main_ = id == ::getpid();
  }

  /// False if the thread has ended, or the system has no more timers.
  bool create_timer(int signal) {
    sigevent event{};
    event.sigev_notify = SIGEV_THREAD_ID;
    event.sigev_signo = signal;
    event.sigev_value.sival_ptr = this;
    event._sigev_un._tid = id;
    int timer = -1;
    if (::syscall(SYS_timer_create, cpu_clock_of(id), &event, &timer) == 0) timer_ = timer;
    return has_timer();
  }

  void delete_timer() {
    period_ns_ = 0;
    if (has_timer()) ::syscall(SYS_timer_delete, timer_.exchange(-1));
    has_stack_ = false;
    handle = tree_variable = periods_without_core = 0;
  }

  [[nodiscard]] bool has_timer() const { return timer_ >= 0; }

  /// A period of 0 stops it.
  void set_timer(std::uint64_t period_ns) {
    constexpr std::uint64_t at_the_next_tick = 1000;
    period_ns_ = period_ns;
    awaits_first_signal_ = true;
    arm(period_ns == 0 ? 0 : at_the_next_tick, period_ns);
  }

  // Any thread may call the functions above, under the lock of the table of threads. Only the
  // thread itself calls the functions below.

  /// A signal's frame takes up to 12 kB, which a coroutine's stack may not have. So the thread gets
  /// a signal stack, unless the program has given it a large one.
  void install_stack() {
    introduce();
    has_stack_ = true;
    stack_t present = no_stack;
    system_sigaltstack(nullptr, &present);
    change_stack(&present, nullptr);
  }

  void remove_stack() const {
    stack_t present = no_stack;
    system_sigaltstack(nullptr, &present);
    if (present.ss_sp == stack_.ss_sp) system_sigaltstack(&no_stack, nullptr);
  }

  /// Stands in for sigaltstack(). The program sees only what it has set itself.
  int change_stack(const stack_t* wanted, stack_t* before) {
    stack_t shown = no_stack;
    system_sigaltstack(nullptr, &shown);
    const auto here = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
    const bool is_in_use = here - reinterpret_cast<std::uintptr_t>(stack_.ss_sp) < stack_.ss_size;
    if (is_in_use || shown.ss_sp == stack_.ss_sp) {
      shown = programs_stack_;
      if (is_in_use && !is_disabled(shown)) shown.ss_flags |= SS_ONSTACK;
    }
    if (wanted != nullptr) {
      constexpr std::size_t least_that_linux_takes = 2048;
      const bool is_small =
          wanted->ss_size >= least_that_linux_takes && wanted->ss_size < least_stack_bytes;
      const bool needs_ours = is_disabled(*wanted) || is_small;
      // A stack that is in use comes back when its handler returns.
      if (needs_ours ? !is_in_use && arm_stack() != 0 : system_sigaltstack(wanted, nullptr) != 0)
        return -1;
      programs_stack_ = is_disabled(*wanted) ? no_stack : *wanted;
    }
    if (before != nullptr) *before = shown;
    return 0;
  }

  /// In the signal's handler: how many periods of CPU time the signal stands for.
  std::uint64_t on_signal(const siginfo_t& info, ucontext_t& context) {
    const std::uint64_t period_ns = period_ns_;
    if (period_ns == 0) return arm(0, 0), 0;  // the last signal set it again as it was stopped
    if (!awaits_first_signal_.exchange(false)) return 1 + info.si_overrun;
    introduce();
    // For a thread that began unseen: the return from the handler installs this stack.
    if (!has_stack_.exchange(true) && is_disabled(context.uc_stack)) context.uc_stack = stack_;
    // The kernel looks at timers once in a tick, so a thread that lives for a tenth of a tick meets
    // one in one case of ten. The first that a thread meets therefore stands for a whole tick.
    const std::uint64_t due_ns = tick_ns + next_phase(period_ns);
    arm(period_ns - due_ns % period_ns, period_ns);
    return due_ns / period_ns;
  }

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

  // For the wall clock. The thread sets the first two as soon as it can, and the sampler's thread
  // reads them. The sampler's thread adds to the third, and the next sample takes it.
  std::atomic<std::uintptr_t> handle{0};         ///< its pthread_t
  std::atomic<std::uintptr_t> tree_variable{0};  ///< see core/other_threads.hpp
  std::atomic<std::uint64_t> periods_without_core{0};

 private:
  /// The program's own handlers run on it too, if they ask for a signal stack.
  static constexpr std::size_t stack_bytes = std::size_t{256} << 10U;
  /// A stack of the program's that is smaller may have no room for a sample.
  static constexpr std::size_t least_stack_bytes = std::size_t{32} << 10U;
  static constexpr stack_t no_stack{nullptr, SS_DISABLE, 0};

  /// Any thread sets it in create(), and signal handlers read it.
  static inline std::atomic<std::uint64_t> tick_ns{0};

  /// Successive calls spread evenly over the period.
  static std::uint64_t next_phase(std::uint64_t period_ns) {
    static std::atomic<std::uint32_t> fraction{0};
    return (fraction += 0x9E3779B9U) * period_ns >> 32U;
  }

  static bool is_disabled(const stack_t& stack) { return (stack.ss_flags & SS_DISABLE) != 0; }

  Thread(std::uint32_t slot, stack_t stack) : slot_(slot), stack_(stack) {}

  void introduce() {
    handle = ::pthread_self();
    tree_variable = reinterpret_cast<std::uintptr_t>(core::sonde_detail_tree_variable());
  }

  void arm(std::int64_t first_ns, std::int64_t period_ns) const {
    constexpr long second = 1'000'000'000;
    const itimerspec times{{period_ns / second, period_ns % second},
                           {first_ns / second, first_ns % second}};
    ::syscall(SYS_timer_settime, timer_.load(), 0, &times, nullptr);
  }

  [[nodiscard]] int arm_stack() const {
    // SS_AUTODISARM, of Linux 4.7: a handler of the program's may switch to another context, and
    // the next signal must then leave its frames alone.
    const stack_t disarming{stack_.ss_sp, std::numeric_limits<int>::min(), stack_.ss_size};
    return system_sigaltstack(&disarming, nullptr) == 0 ? 0 : system_sigaltstack(&stack_, nullptr);
  }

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
