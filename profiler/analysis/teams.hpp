#pragma once

#include "analysis/tree.hpp"

namespace sonde::analysis {

using ByThread = std::map<std::uint32_t, std::uint64_t>;

/// Each thread's time in parallel regions at or below a row, and the parts of it spent waiting.
struct Team {
  ByThread total;
  ByThread waiting;     ///< at barriers, and for tasks
  ByThread locked_out;  ///< waiting for a lock, or for a critical or an ordered section
};

/// A thread's time, or 0.
inline std::uint64_t time_of(const ByThread& times, std::uint32_t thread) {
  const auto found = times.find(thread);
  return found != times.end() ? found->second : 0;
}

/// Of the rows that have any such time.
inline model::Column<Team> teams_of(const Profile& profile) {
  using model::FrameKind;
  const CallTree& tree = profile.tree;
  model::Column<Team> teams;
  std::vector<bool> is_parallel(tree.size());
  for (const PathId row : tree.rows()) {
    is_parallel[row] = is_parallel[tree.parent(row)] || tree.kind(row) == FrameKind::parallel;
    if (!is_parallel[row]) continue;
    Team& team = teams[row];
    team.total = {profile.times.get(row).begin(), profile.times.get(row).end()};
    if (tree.kind(row) == FrameKind::barrier)
      (tree[row].has(model::role::wait) ? team.locked_out : team.waiting) = team.total;
  }
  for (PathId row = tree.size(); row-- > 1;) {
    if (teams.find(row) == nullptr) continue;
    const PathId parent = tree.parent(row);
    Team& above = teams[parent];
    for (const auto& [thread, ns] : teams[row].total) {
      // Above the parallel regions there is no time yet; in them, only a nested team's is new.
      if (!is_parallel[parent] ||
          !std::ranges::binary_search(profile.times.get(parent), thread, {},
                                      &model::ThreadTimes::value_type::first))
        above.total[thread] += ns;
      // A thread that runs a task at a barrier is not waiting.
      if (tree.kind(parent) == FrameKind::barrier)
        above.waiting[thread] -= std::min(ns, above.waiting[thread]);
    }
    model::add_to(above.waiting, teams[row].waiting);
    model::add_to(above.locked_out, teams[row].locked_out);
  }
  return teams;
}

}  // namespace sonde::analysis
