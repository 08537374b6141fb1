// The clock of regions: the processor's counter where it is steady, else the system's.
#pragma once

#include <chrono>
#include <cstdint>

namespace sonde::core {

/// Positive, and converted to time only when a report is made.
using Ticks = std::int64_t;

class Clock {
 public:
  /// Chooses the counter and starts its calibration. Call once, before the other functions, which
  /// any thread may call.
  static void initialise();

  static Ticks now() {
#if defined(__x86_64__)
    if (use_counter_) [[likely]]
      return static_cast<Ticks>(__builtin_ia32_rdtsc());
#endif
    return system_ns();
  }

  /// Measured against the system's clock over the whole time since initialise().
  static double ns_per_tick();

  /// What one reading takes.
  static double cost_ns();

  /// The system's steady clock, in nanoseconds.
  static std::int64_t system_ns();

  /// Turns ticks into the time of system_ns(), by one calibration.
  struct Scale {
    Ticks origin;
    std::int64_t origin_ns;
    double ns_per_tick;

    std::int64_t operator()(Ticks ticks) const {
      return origin_ns +
             static_cast<std::int64_t>(static_cast<double>(ticks - origin) * ns_per_tick);
    }
  };
  static Scale scale();

 private:
  static inline bool use_counter_ = false;  ///< set by initialise(), before any thread reads it
};

}  // namespace sonde::core
