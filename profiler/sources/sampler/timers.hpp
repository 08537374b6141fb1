// A timer on the CPU clock of each thread. It needs no permission, and never wakes a thread that
// sleeps.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <ctime>
#include <map>
#include <vector>

namespace sonde::sampler {

class Timers {
 public:
  /// 0 stops them.
  void set_frequency(unsigned frequency);
  [[nodiscard]] std::uint64_t period_ns() const { return period_ns_; }

  /// Finds the threads that have begun and ended. `own` is left out. Throws std::system_error if
  /// the main thread cannot have a timer.
  void update(pid_t own);

 private:
  struct Thread {
    timer_t timer;
    std::uint32_t number;
  };
  void arm(const Thread& thread) const;
  void add(pid_t id);

  std::map<pid_t, Thread> threads_;
  std::vector<bool> is_number_taken_{true};  ///< a new thread takes that of one that has ended
  std::uint64_t period_ns_ = 0;
};

}  // namespace sonde::sampler
