#include "core/recording.hpp"

#include <cmath>

namespace sonde::core {
namespace {

using model::Row;

void attach(const GpuFindings& gpu, std::vector<Row>& rows, model::Profile& profile) {
  profile.gpu_problem = gpu.problem;
  profile.gpu_losses = gpu.losses;
  profile.gpu_state =
      gpu.problem.empty() ? model::GpuState::measured : model::GpuState::unavailable;
  for (const auto& [path, work] : gpu.work) rows[path].gpu = work;
  for (const auto& [path, busy_ns] : gpu.busy_ns) rows[path].gpu_busy_ns = busy_ns;
}

/// Moves the paths that were used, and those above them, from `by_path` into the profile.
void keep_used(std::vector<Row>& by_path, const PathTable& paths, model::Profile& profile) {
  std::vector<bool> is_used(by_path.size());
  for (auto path = static_cast<PathId>(by_path.size() - 1); path != root_path; --path) {
    if (!by_path[path].ns_by_thread.empty() || !by_path[path].gpu.empty()) is_used[path] = true;
    if (is_used[path]) is_used[paths.step(path).parent] = true;
  }
  std::vector<std::size_t> row_of(by_path.size(), 0);
  profile.rows[0] = std::move(by_path[root_path]);
  for (PathId path = 1; path < by_path.size(); ++path) {
    if (!is_used[path]) continue;
    const Step step = paths.step(path);
    row_of[path] = profile.rows.size();
    Row& row = profile.rows.emplace_back(std::move(by_path[path]));
    row.name = step.name;
    row.kind = step.kind;
    row.parent = row_of[step.parent];
  }
}

}  // namespace

void Recording::add(const Harvest& harvest) {
  total_.elapsed += harvest.elapsed;
  if (total_.mismatches.count == 0) total_.mismatches.first = harvest.mismatches.first;
  total_.mismatches.count += harvest.mismatches.count;
  total_.lanes.resize(harvest.lanes.size());
  for (std::size_t lane = 0; lane < harvest.lanes.size(); ++lane) {
    total_.lanes[lane].resize(harvest.lanes[lane].size());
    for (std::size_t node = 0; node < harvest.lanes[lane].size(); ++node) {
      const Usage& fresh = harvest.lanes[lane][node];
      Usage& total = total_.lanes[lane][node];
      total.path = fresh.path;
      total.ticks += fresh.ticks;
      total.visits += fresh.visits;
      total.iterations += fresh.iterations;
      total.visit_ticks.merge(fresh.visit_ticks);
      total.left_open = total.left_open || fresh.left_open;
    }
  }
}

model::Profile Recording::profile(const PathTable& paths, double ns_per_tick,
                                  const std::optional<GpuFindings>& gpu) const {
  const auto ns = [&](auto ticks) {
    return static_cast<std::uint64_t>(std::llround(static_cast<double>(ticks) * ns_per_tick));
  };
  std::vector<Row> by_path(paths.size());
  by_path[root_path].ns_by_thread[0] = ns(total_.elapsed);
  for (std::uint32_t lane = 0; lane < total_.lanes.size(); ++lane) {
    for (const Usage& usage : total_.lanes[lane]) {
      if (usage.ticks == 0 && usage.visits == 0) continue;
      Row& row = by_path[usage.path];
      const std::uint64_t spent = row.ns_by_thread[lane] = ns(usage.ticks);
      row.visits += usage.visits;
      row.iterations += usage.iterations;
      row.left_open = row.left_open || usage.left_open;
      if (usage.visits == 0 || usage.visit_ticks.empty()) continue;
      // A visit that spans a stop was longer than what was measured of it.
      row.visit_ns.merge({std::min(ns(usage.visit_ticks.shortest), spent),
                          std::min(ns(usage.visit_ticks.longest), spent)});
    }
  }
  model::Profile profile;
  profile.mismatched_ends = total_.mismatches.count;
  profile.first_mismatch = total_.mismatches.first;
  if (gpu) attach(*gpu, by_path, profile);
  keep_used(by_path, paths, profile);
  return profile;
}

}  // namespace sonde::core
