// Profiles made by hand.
#pragma once

#include "output/writers.hpp"

namespace sonde::model {

constexpr std::uint64_t ms = 1'000'000;

/// With one visit on the main thread. Its name tells whether it is a call.
inline PathId add_row(Profile& profile, PathId parent, std::string_view name, std::uint64_t ns) {
  const PathId row = profile.tree.add(parent, frame_named(name));
  profile.add_time(row, 0, ns);
  profile.add(row, "visits", 1);
  return row;
}

inline PathId add_work(Profile& profile, PathId row, const Frame& frame, std::uint64_t launches,
                       std::uint64_t ns, std::uint64_t bytes = 0) {
  profile.caveats[gpu_source].state = SourceStatus::measured;
  const PathId work = profile.tree.add(row, frame);
  profile.add(work, "launches", launches);
  profile.add(work, "gpu_time", ns);
  profile.add(work, "gpu_bytes", bytes);
  return work;
}

inline Frame kernel(std::string_view name) { return {FrameKind::kernel, name}; }
inline Frame copy(Direction direction) { return {.kind = FrameKind::copy, .direction = direction}; }

/// All that the profiles hold, in a form that can be compared.
inline std::string saved(std::span<const Profile> ranks) {
  return output::sonde_profile.write(ranks, {});
}

/// Each value of a summary, by the names along its path and the name of its metric.
inline auto values_of(const Summary& summary) {
  std::map<std::vector<std::string>, RankStats> values;
  for (const MetricId metric : summary.metrics.ids()) {
    summary.for_each(metric, [&](PathId path, const RankStats& stats) {
      std::vector key{summary.metrics[metric].name};
      for (; path != root_path; path = summary.tree.parent(path))
        key.emplace_back(summary.tree[path].name);
      values[key] = stats;
    });
  }
  return values;
}

}  // namespace sonde::model
