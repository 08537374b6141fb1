// mpi-report: each MPI function, or each of its call sites, in whatever region.
#include "analysis/filter.hpp"
#include "output/page.hpp"

namespace sonde::output {
namespace {

/// The calls without the regions around them, below the functions that the profile has above them.
Profile calls_of(const Profile& profile) {
  const model::CallTree& all = profile.tree;
  model::CallTree tree = all.without_paths();
  std::vector<PathId> places(all.size(), analysis::nowhere);
  std::vector<bool> stays(all.size());
  std::vector<PathId> calls = all.rows();
  // The calls that the MPI library makes itself are in the time of the call that made them.
  std::erase_if(calls, [&](PathId row) {
    return !all[row].is_mpi_call() || all[all.parent(row)].is_mpi_call();
  });
  std::ranges::stable_sort(calls, analysis::is_listed_before,
                           [&](PathId call) { return all[call]; });
  for (const PathId call : calls) {
    std::vector<PathId> steps{call};
    while (all.kind(all.parent(steps.back())) == model::FrameKind::caller)
      steps.push_back(all.parent(steps.back()));
    places[call] = root_path;
    for (; !steps.empty(); steps.pop_back())
      places[call] = tree.add(places[call], all.frame_id(steps.back()));
    stays[call] = true;
  }
  Profile result = analysis::moved(profile, std::move(tree), places, stays);
  result.times[root_path] = profile.times.get(root_path);
  return result;
}

/// Gives each call a row below it that only this rank has.
void add_rank_rows(Summary& summary) {
  const std::string rank = "rank " + std::to_string(summary.rank);
  for (const PathId call : summary.tree.rows()) {
    if (!summary.tree[call].is_mpi_call()) continue;
    const PathId own = summary.tree.add(call, {model::FrameKind::group, rank});
    for (const MetricId metric : summary.metrics.ids()) {
      if (const auto value = summary.find(call, metric); value && value->ranks > 0)
        summary.add(own, metric, value->sum);
    }
  }
}

Summary tabulate(const Profile& profile, const Options& options) {
  Profile calls = calls_of(profile);
  // With one time for all threads, the table gets no columns of threads.
  for (const PathId call : calls.tree.rows()) {
    if (!calls.times.get(call).empty()) calls.times[call] = {{0, calls.wall_ns(call)}};
  }
  Summary summary = analysis::summarise(calls);
  for (const PathId call : summary.tree.rows()) {
    if (summary.tree[call].is_mpi_call() && !summary.find(call, "visits"))
      summary.add(call, "visits", 0);
  }
  if (options.by.ranks) add_rank_rows(summary);
  if (options.by.rank_pairs) summary.add_traffic(profile.traffic);
  return summary;
}

std::string print(const Summary& summary, const Options& options) {
  Columns columns{
      column("Count (min)", "visits", Over::min), column("Count (max)", "visits", Over::max),
      column("Time (min)", "time", Over::min),    column("Time (max)", "time", Over::max),
      column("Time (avg)", "time", Over::avg),    share("Time %", "time", root_path)};
  if (!options.by.ranks) append_ranks(summary, columns);
  append_optional(summary, options.metrics, summary.ranks > 1, columns);
  return page(summary, options, tree_table(summary, options, "Function", columns, MetricId("time")),
              "No MPI call was measured.");
}

}  // namespace

const TextWriter mpi_report{tabulate, print};

}  // namespace sonde::output
