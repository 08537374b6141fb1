#include "core/clock.hpp"

#if defined(__x86_64__)
#include <cpuid.h>
#endif

#include <fstream>
#include <limits>
#include <string>

namespace sonde::core {
namespace {

struct Reading {
  Ticks ticks;
  Ticks ns;
};

Reading origin;

bool counter_is_steady() {
#if defined(__x86_64__)
  unsigned unused = 0;
  unsigned features = 0;
  constexpr unsigned invariant_tsc = 1U << 8U;
  __get_cpuid(0x80000007, &unused, &unused, &unused, &features);
  if ((features & invariant_tsc) != 0) return true;
  // Hypervisors may hide that bit from a counter that the kernel itself relies on.
  std::string source;
  std::ifstream("/sys/devices/system/clocksource/clocksource0/current_clocksource") >> source;
  return source == "tsc";
#else
  return false;
#endif
}

/// Both clocks at one moment: the tightest of a few tries, in case one is interrupted.
Reading read_both(Ticks (*system_ns)()) {
  Reading best{};
  Ticks best_spread = std::numeric_limits<Ticks>::max();
  for (int tries = 0; tries < 5; ++tries) {
    const Ticks before = Clock::now();
    const Ticks ns = system_ns();
    const Ticks spread = Clock::now() - before;
    if (spread < best_spread) {
      best = {before + spread / 2, ns};
      best_spread = spread;
    }
  }
  return best;
}

}  // namespace

void Clock::initialise() {
  use_counter_ = counter_is_steady();
  origin = read_both(system_ns);
}

double Clock::ns_per_tick() {
  if (!use_counter_) return 1;
  constexpr Ticks shortest_calibration_ns = 100'000;
  Reading later = read_both(system_ns);
  while (later.ns - origin.ns < shortest_calibration_ns) later = read_both(system_ns);
  return static_cast<double>(later.ns - origin.ns) /
         static_cast<double>(later.ticks - origin.ticks);
}

double Clock::cost_ns() {
  constexpr int readings = 100;
  Ticks least = std::numeric_limits<Ticks>::max();
  for (int tries = 0; tries < 5; ++tries) {
    const Ticks first = now();
    Ticks last = first;
    for (int count = 0; count < readings; ++count) last = now();
    least = std::min(least, last - first);
  }
  return static_cast<double>(least) * ns_per_tick() / readings;
}

Clock::Scale Clock::scale() {
  return use_counter_ ? Scale{origin.ticks, origin.ns, ns_per_tick()} : Scale{0, 0, 1};
}

std::int64_t Clock::system_ns() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

}  // namespace sonde::core
