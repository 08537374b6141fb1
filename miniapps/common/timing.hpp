// Timed runs.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

namespace miniapp {

struct Timing {
  double median = 0;  ///< seconds
  double min = 0;
  double max = 0;
  std::uint64_t runs = 0;
};

/// Of the seconds in each result.
template <class Results, class Seconds = std::identity>
Timing summarise(const Results& results, Seconds seconds_of = {}) {
  std::vector<double> seconds(results.size());
  std::ranges::transform(results, seconds.begin(), seconds_of);
  std::ranges::sort(seconds);
  const std::size_t runs = seconds.size();
  return {(seconds[(runs - 1) / 2] + seconds[runs / 2]) / 2, seconds.front(), seconds.back(), runs};
}

enum class Turn : std::uint8_t { warm_up, timed, last };

/// The results of one run, or of `repeat` runs after a warm-up. `run` takes its turn and times
/// itself.
template <class Run>
auto repeat_runs(std::optional<std::uint64_t> repeat, Run run) {
  std::vector<decltype(run(Turn::last))> results;
  if (repeat) run(Turn::warm_up);
  while (results.size() + 1 < repeat.value_or(1)) results.push_back(run(Turn::timed));
  results.push_back(run(Turn::last));
  return results;
}

/// The same by the host's clock. `wait` returns once the device is idle, so that
/// work queued earlier is not in the figure; `run` returns once its own work is done.
template <class Wait, class Run>
Timing time_runs(std::optional<std::uint64_t> repeat, Wait wait, Run run) {
  using Clock = std::chrono::steady_clock;
  return summarise(repeat_runs(repeat, [&](Turn turn) {
    if (turn != Turn::warm_up) wait();
    const Clock::time_point start = Clock::now();
    run();
    return std::chrono::duration<double>(Clock::now() - start).count();
  }));
}

}  // namespace miniapp
