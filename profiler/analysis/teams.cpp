#include "analysis/teams.hpp"

namespace sonde::analysis {

using model::RowKind;

std::vector<Team> teams_of(const std::vector<model::Row>& rows) {
  std::vector<Team> teams(rows.size());
  std::vector<bool> is_parallel(rows.size());
  for (std::size_t row = 1; row < rows.size(); ++row) {
    is_parallel[row] = is_parallel[rows[row].parent] || rows[row].kind == RowKind::openmp;
    if (!is_parallel[row]) continue;
    teams[row].total = rows[row].ns_by_thread;
    if (rows[row].kind == RowKind::openmp_wait) teams[row].waiting = rows[row].ns_by_thread;
  }
  for (std::size_t row = rows.size(); row-- > 1;) {
    const std::size_t parent = rows[row].parent;
    Team& above = teams[parent];
    for (const auto& [thread, ns] : teams[row].total) {
      // Above the parallel regions there is no time yet; in them, only a nested team's is new.
      if (!is_parallel[parent] || !rows[parent].ns_by_thread.contains(thread))
        above.total[thread] += ns;
      // A thread that runs a task at a barrier is not waiting.
      if (rows[parent].kind == RowKind::openmp_wait) {
        above.waiting[thread] -= std::min(ns, above.waiting[thread]);
      }
    }
    model::add_to(above.waiting, teams[row].waiting);
  }
  return teams;
}

}  // namespace sonde::analysis
