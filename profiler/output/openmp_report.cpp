// openmp-report: how the threads of parallel regions divide their time between work and waiting.
#include "analysis/teams.hpp"
#include "output/page.hpp"

namespace sonde::output {
namespace {

using analysis::Team;
using model::FrameKind;

constexpr const char* lock_wait = "lock_wait";

void add_team(const Team& team, Summary& summary, PathId path) {
  model::Range working;
  std::uint64_t longest = 0;
  for (const auto& [thread, ns] : team.total) {
    const std::uint64_t waited = std::min(analysis::time_of(team.waiting, thread), ns);
    const std::uint64_t locked_out =
        std::min(analysis::time_of(team.locked_out, thread), ns - waited);
    const std::uint64_t work = ns - waited - locked_out;
    summary.add(path, "thread_time", ns);
    summary.add(path, "work", work);
    summary.add(path, "wait", waited);
    summary.add(path, summary.metrics.add({lock_wait, "", "ns", 6}), locked_out);
    working.merge({work, work});
    longest = std::max(longest, ns);
  }
  summary.add(path, "time", longest);
  summary.add(path, "threads", team.total.size());
  summary.add(path, "least_work", working.least);
  summary.add(path, "most_work", working.most);
}

void add_threads(const Team& team, Summary& summary, PathId path) {
  for (const auto& [thread, ns] : team.total) {
    add_team({{{thread, ns}}, team.waiting, team.locked_out}, summary,
             summary.tree.add(path, {FrameKind::thread, "thread " + std::to_string(thread)}));
  }
}

Summary tabulate(const Profile& profile, const Options& options) {
  const model::CallTree& tree = profile.tree;
  const model::Column<Team> teams = analysis::teams_of(profile);
  Summary summary(profile);
  if (!options.by.regions && !teams.get(root_path).total.empty()) {
    const PathId all = summary.tree.add(root_path, {FrameKind::region, "(all parallel regions)"});
    add_team(teams.get(root_path), summary, all);
    if (options.by.threads) add_threads(teams.get(root_path), summary, all);
    return summary;
  }
  std::vector<bool> has_children(tree.size());
  for (const PathId row : tree.rows()) has_children[tree.parent(row)] = true;
  std::vector<PathId> places(tree.size());
  teams.for_each([&](PathId row, const Team& team) {
    const bool is_bare_barrier =
        tree.kind(row) == FrameKind::barrier && !has_children[row] && team.locked_out.empty();
    if (row == root_path || team.total.empty() || is_bare_barrier) return;
    places[row] = summary.tree.add(places[tree.parent(row)], tree.frame_id(row));
    add_team(team, summary, places[row]);
    if (options.by.threads && tree.kind(row) == FrameKind::parallel)
      add_threads(team, summary, places[row]);
  });
  return summary;
}

bool has_any(const Summary& summary, model::MetricId metric) {
  double most = 0;
  summary.for_each(metric, [&](PathId, const auto& stats) { most = std::max(most, stats.max); });
  return most > 0;
}

std::string print(const Summary& summary, const Options& options) {
  Columns columns{column("#Threads", "threads", Over::max)};
  const std::string suffix = summary.ranks > 1 ? " (avg)" : "";
  if (summary.ranks > 1) columns.push_back(column("Time (thread) (min)", "time", Over::min));
  columns.push_back(column("Time (thread)" + suffix, "time", Over::avg));
  if (summary.ranks > 1) columns.push_back(column("Time (thread) (max)", "time", Over::max));
  columns.push_back(column("Time (total)" + suffix, "thread_time", Over::avg));
  if (options.teams.times) {
    columns.push_back(column("Time (work)" + suffix, "work", Over::avg));
    columns.push_back(column("Time (barrier)" + suffix, "wait", Over::avg));
    if (const auto locks = summary.metrics.find(lock_wait); locks && has_any(summary, *locks))
      columns.push_back(column("Time (lock)" + suffix, *locks, Over::avg, summary.metrics));
  }
  if (options.teams.shares) {
    columns.push_back(percent("Work %", "work", "thread_time"));
    columns.push_back(percent("Barrier %", "wait", "thread_time"));
  }
  columns.push_back(column("Min work/thread", "least_work", Over::min));
  columns.push_back(column("Max work/thread", "most_work", Over::max));
  append_ranks(summary, columns);
  return page(summary, options, tree_table(summary, options, "Path", columns),
              "No parallel region was measured.");
}

}  // namespace

const TextWriter openmp_report{tabulate, print};

}  // namespace sonde::output
