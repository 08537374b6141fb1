// mpi-report: each MPI function, wherever it was called.
#include "analysis/tree.hpp"
#include "output/page.hpp"

namespace sonde::output {
namespace {

Summary tabulate(const Profile& profile, const Options& options) {
  // The calls that the MPI library makes itself are in the time of the call that made them.
  Profile calls = analysis::group_by_frame(profile, [&tree = profile.tree](PathId path) {
    return tree[path].is_mpi_call() && !tree[tree.parent(path)].is_mpi_call();
  });
  // With one time for all threads, the table gets no columns of threads.
  for (const PathId call : calls.tree.rows()) {
    if (!calls.times.get(call).empty()) calls.times[call] = {{0, calls.wall_ns(call)}};
  }
  Summary summary = analysis::summarise(calls);
  for (const PathId call : summary.tree.rows()) {
    if (!summary.find(call, "visits")) summary.add(call, "visits", 0);
  }
  if (options.by.rank_pairs) summary.add_traffic(profile.traffic);
  return summary;
}

std::string print(const Summary& summary, const Options& options) {
  Columns columns{
      column("Count (min)", "visits", Over::min), column("Count (max)", "visits", Over::max),
      column("Time (min)", "time", Over::min),    column("Time (max)", "time", Over::max),
      column("Time (avg)", "time", Over::avg),    share("Time %", "time", root_path)};
  append_ranks(summary, columns);
  append_optional(summary, options.metrics, summary.ranks > 1, columns);
  return page(summary, options, tree_table(summary, options, "Function", columns, MetricId("time")),
              "No MPI call was measured.");
}

}  // namespace

const TextWriter mpi_report{tabulate, print};

}  // namespace sonde::output
