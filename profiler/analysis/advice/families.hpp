// The activities of a job, grouped by the change that would cure them.
#pragma once

#include "model/waits.hpp"

namespace sonde::analysis {

struct Family {
  std::vector<const model::Activity*> members;
  model::ActivityFigures work;   ///< the sum of the members that are the program's own work
  model::ActivityFigures steps;  ///< and of those that are joined to other ranks or threads
  // Of those steps, the most that one thread can have:
  double most_waiting_ns = 0;
  double most_in_steps_ns = 0;

  /// The member of which `figure` gives the most.
  [[nodiscard]] const model::Activity& first_by(auto figure) const {
    return *std::ranges::max(members, {}, [&](const model::Activity* one) { return figure(*one); });
  }

  /// The work whose delays cost most waiting.
  [[nodiscard]] const model::Activity& costliest() const {
    return first_by([](const model::Activity& one) {
      return one.kind == model::Activity::Kind::work ? one.sum.cost_ns : -1;
    });
  }
};

/// The gain below which a fix to a family is the noise of a healthy run. Some rules ask for more.
inline double noise_ns_of(model::Fix::Kind kind, const Family& family, const model::Waits& waits) {
  using Kind = model::Fix::Kind;
  const model::JobFigures& job = waits.job;
  if (kind == Kind::balance_ranks) return 0.08 * family.work.lead_ns / (job.ranks - job.servers);
  if (kind == Kind::balance_gpus || kind == Kind::hide_exchange) return 0.05 * waits.run_ns();
  if (kind == Kind::balance_threads)
    return 0.15 * family.work.ns / std::max(family.costliest().tracks, 1);
  if (kind == Kind::parallelise || kind == Kind::spread_over_cores) return 0.1 * waits.run_ns();
  return 0.03 * waits.run_ns();
}

inline std::map<std::uint64_t, Family> families_of(const model::Waits& waits) {
  std::map<std::uint64_t, Family> families;
  for (const auto& [key, activity] : waits.activities) {
    Family& family = families[activity.family];
    family.members.push_back(&activity);
    if (activity.kind == model::Activity::Kind::work) family.work.merge(activity.sum);
    if (!activity.is_joined) continue;
    family.steps.merge(activity.sum);
    family.most_waiting_ns += activity.most_waiting.ns;
    family.most_in_steps_ns += activity.most_waiting.ns + activity.most_time.ns;
  }
  return families;
}

}  // namespace sonde::analysis
