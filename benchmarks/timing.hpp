#pragma once

#include <algorithm>
#include <array>
#include <chrono>

/// The nanoseconds of one round of `work`: the median of seven trials.
template <class Work>
double median_ns(int rounds, Work work) {
  using Clock = std::chrono::steady_clock;
  std::array<double, 7> trials{};
  for (double& ns : trials) {
    const auto start = Clock::now();
    for (int round = 0; round < rounds; ++round) work();
    ns = std::chrono::duration<double, std::nano>(Clock::now() - start).count() / rounds;
  }
  std::sort(trials.begin(), trials.end());
  return trials[trials.size() / 2];
}
