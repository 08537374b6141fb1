#include "analysis/activities.hpp"

#include <fmt/format.h>

namespace sonde::analysis {
namespace {

using model::Activity;
using model::SampledLine;

double weight_of(const SampledLine& line, const model::ActivityFigures& sum, Weight weight) {
  if (weight == Weight::awake) return line.awake_ns;
  if (weight == Weight::time) return line.ns;
  if (weight == Weight::path) return line.path_ns;
  return line.blamed - sum.cost_rates * line.quiet_ns / std::max(sum.quiet_visits, 1.0);
}

}  // namespace

std::string_view name_of(model::WaitState state) {
  constexpr std::array<std::string_view, model::wait_states> names{"",
                                                                   "late sender",
                                                                   "late receiver",
                                                                   "wait for all",
                                                                   "late broadcast",
                                                                   "early reduce",
                                                                   "late to reduce",
                                                                   "early scan",
                                                                   "finished early",
                                                                   "barrier",
                                                                   "lock",
                                                                   "task",
                                                                   "idle thread",
                                                                   "wait for GPU",
                                                                   "wait for launch",
                                                                   "wait for stream"};
  return names[static_cast<std::size_t>(state)];
}

std::string call_text(const Activity& activity) {
  return activity.site.function.empty() ? activity.name
                                        : activity.name + " in " + place_text(activity.site);
}

std::string activity_text(const Activity& activity) {
  const bool is_work = activity.kind == Activity::Kind::work;
  if (activity.kind == Activity::Kind::gpu_idle) return "launch latency of " + activity.name;
  if (!is_work) return (activity.region.empty() ? "" : activity.region + "/") + call_text(activity);
  if (activity.name.empty())
    return activity.region.empty() ? "work outside regions" : activity.region;
  return (activity.region.empty() ? "work" : activity.region + ",") + " before " +
         call_text(activity);
}

std::vector<Blame::Share> functions_of(std::span<const Activity* const> activities, Weight weight) {
  Blame lines;
  for (const Activity* activity : activities) {
    const model::ActivityFigures& sum = activity->sum;
    // A line may be hit more by chance, while its function is not.
    std::map<std::string_view, std::pair<double, double>> functions;  // the sum, and that of gains
    for (const auto& [key, line] : activity->lines) {
      auto& [net, gained] = functions[line.place.function];
      net += weight_of(line, sum, weight);
      gained += std::max(weight_of(line, sum, weight), 0.0);
    }
    double total = 0;
    for (const auto& [name, sums] : functions) total += std::max(sums.first, 0.0);
    const double whole = weight == Weight::time    ? sum.ns
                         : weight == Weight::awake ? total
                         : weight == Weight::path  ? sum.path_ns
                                                   : sum.cost_ns;
    for (const auto& [key, line] : activity->lines) {
      const auto [net, gained] = functions[line.place.function];
      if (const double own = weight_of(line, sum, weight); own > 0 && net > 0)
        lines.add(line.place, "", whole * net / total * own / gained);
    }
  }
  return by_function(lines);
}

std::string who_text(const model::Most& most, const Activity& activity, const model::Waits& waits) {
  std::vector<std::string> parts;
  if (waits.job.ranks > 1) parts.push_back(fmt::format("rank {}", most.rank));
  const bool is_gpu = activity.kind >= Activity::Kind::gpu_work;
  if (!is_gpu && (activity.is_in_team || most.track > 0))
    parts.push_back(fmt::format("thread {}", most.track));
  return fmt::format("{}", fmt::join(parts, ", "));
}

}  // namespace sonde::analysis
