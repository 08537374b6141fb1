#pragma once

#include <ctime>

inline double cpu_seconds() {
  timespec time{};
  ::clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) / 1e9;
}

/// By this thread's CPU time, so that a busy machine changes nothing.
[[gnu::always_inline]] inline void burn(double seconds) {
  for (const double end = cpu_seconds() + seconds; cpu_seconds() < end;) {
    for (int i = 0; i < 400'000; ++i) asm volatile("");
  }
}
