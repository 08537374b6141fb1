// How much of the CPU time of a process its samples stand for.
#pragma once

#include <sys/resource.h>

#include <ctime>

#include "model/profile.hpp"

namespace sonde::sampler {

struct CpuTime {
  std::uint64_t own_ns = 0;
  std::uint64_t children_ns = 0;  ///< of the children that have ended and been waited for

  static CpuTime so_far() {
    timespec own{};
    ::clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &own);
    rusage children{};
    ::getrusage(RUSAGE_CHILDREN, &children);
    const auto ns = [](std::uint64_t seconds, std::uint64_t nanoseconds) {
      return seconds * 1'000'000'000 + nanoseconds;
    };
    return {ns(own.tv_sec, own.tv_nsec),
            ns(children.ru_utime.tv_sec + children.ru_stime.tv_sec,
               (children.ru_utime.tv_usec + children.ru_stime.tv_usec) * 1000)};
  }

  void add_span(const CpuTime& begin, const CpuTime& end) {
    own_ns += end.own_ns - begin.own_ns;
    children_ns += end.children_ns - begin.children_ns;
  }
};

/// What is missing, where it is more than chance explains.
inline model::Omissions unsampled(const CpuTime& spent, std::uint64_t sampled_ns,
                                  std::uint64_t period_ns) {
  constexpr std::uint64_t longest_tick_ns = 10'000'000;
  const std::uint64_t tolerance_ns = spent.own_ns / 20 + 4 * std::max(period_ns, longest_tick_ns);
  model::Omissions missing;
  const auto note = [&](const char* what, std::uint64_t ns) {
    if (ns > tolerance_ns) missing[what] = static_cast<double>(ns) / 1e9;
  };
  note("Seconds of CPU time that no sample covers",
       spent.own_ns - std::min(sampled_ns, spent.own_ns));
  note("Seconds of CPU time in child processes, which these samples do not cover",
       spent.children_ns);
  return missing;
}

}  // namespace sonde::sampler
