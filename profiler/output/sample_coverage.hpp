// The line of sample-report that says which clock the samples have, and how much they cover.
#pragma once

#include <fmt/core.h>

#include "analysis/tree.hpp"
#include "model/sample_clock.hpp"
#include "model/summary.hpp"

namespace sonde::output {

/// Gives the root of one rank's summary the sampled time of the rank's busiest thread.
inline void add_coverage(const model::Profile& profile, model::Summary& summary) {
  std::map<std::uint32_t, double> threads;
  double most_ns = 0;
  for (const analysis::Stack& stack : analysis::stacks_of(profile))
    most_ns = std::max(most_ns, threads[stack.thread] += profile.value(stack.path, "sample_time"));
  const auto wall_ns = static_cast<double>(profile.wall_ns(model::root_path));
  summary.add(model::root_path, "thread_time", std::min(most_ns, wall_ns));
}

/// Empty if nothing was sampled, or if the wall time is unknown.
inline std::string coverage_line(const model::Summary& summary) {
  const double wall_s = summary.sum(model::root_path, "time") / summary.ranks / 1e9;
  const double sampled_s = summary.sum(model::root_path, "thread_time") / summary.ranks / 1e9;
  if (wall_s <= 0 || (sampled_s == 0 && summary.caveats.has_failed("samples"))) return "";
  if (model::sample_clock::of(summary) == model::sample_clock::wall) {
    return fmt::format(
        "These samples are of wall time, blocked or not, and add up over threads. The run took "
        "{:.2f} s.\n",
        wall_s);
  }
  constexpr double least_missing_s = 0.05;  // less may be the chance of sampling
  const bool misses_much = wall_s - sampled_s > std::max(wall_s / 5, least_missing_s);
  return fmt::format(
      "These samples are of CPU time, and cover {:.0f}% of the wall time ({:.2f} of {:.2f} s on "
      "the "
      "busiest thread{}).{}\n",
      100 * sampled_s / wall_s, sampled_s, wall_s, summary.ranks > 1 ? " of the average rank" : "",
      misses_much ? " sample.clock=wall shows the rest." : "");
}

}  // namespace sonde::output
