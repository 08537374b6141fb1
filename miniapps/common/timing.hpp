// Timed runs.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <optional>
#include <vector>

namespace miniapp {

struct Timing {
  double median = 0;  ///< seconds
  double min = 0;
  double max = 0;
  std::uint64_t runs = 0;
};

inline Timing summarise(std::vector<double> seconds) {
  std::ranges::sort(seconds);
  const std::size_t runs = seconds.size();
  return {(seconds[(runs - 1) / 2] + seconds[runs / 2]) / 2, seconds.front(), seconds.back(), runs};
}

/// Times one run, or `repeat` runs after a warm-up. `wait` returns once the device is idle, so that
/// work queued earlier is not in the figure; `run` returns once its own work is done.
template <class Wait, class Run>
Timing time_runs(std::optional<std::uint64_t> repeat, Wait wait, Run run) {
  using Clock = std::chrono::steady_clock;
  if (repeat) run();
  std::vector<double> seconds(repeat.value_or(1));
  for (double& elapsed : seconds) {
    wait();
    const Clock::time_point start = Clock::now();
    run();
    elapsed = std::chrono::duration<double>(Clock::now() - start).count();
  }
  return summarise(std::move(seconds));
}

}  // namespace miniapp
