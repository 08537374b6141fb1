#include "analysis/small_rows.hpp"

#include <fmt/core.h>

namespace sonde::analysis {
namespace {

using model::Combine;
using model::FrameKind;
using model::RankStats;

bool is_one_of(MetricId metric, std::initializer_list<MetricId> metrics) {
  return std::ranges::count(metrics, metric) > 0;
}

/// Whether a row's value in a summary leaves out the rows below it.
bool is_exclusive(const Summary& summary, MetricId metric) {
  return summary.metrics[metric].extent == model::Extent::self ||
         is_one_of(metric, {"own_time", "own_gpu_time", "own_gpu_copy_time", "to_device", "to_host",
                            "on_device", "messages", "message_bytes", "smallest_message",
                            "largest_message"});
}

/// The metrics that analyses derive do not describe how they combine.
Combine combine_of(const Summary& summary, MetricId metric) {
  if (is_one_of(metric, {"smallest_message", "slowest_rate"})) return Combine::min;
  if (is_one_of(metric, {"largest_message", "fastest_rate", "threads"})) return Combine::max;
  return summary.metrics[metric].combine;
}

/// For each path, the most that one rank can have spent at and below it.
std::vector<double> inclusive_most(const Summary& summary, MetricId metric) {
  std::vector<double> most(summary.tree.size());
  summary.for_each(metric, [&](PathId path, const RankStats& stats) { most[path] = stats.max; });
  if (!is_exclusive(summary, metric)) return most;
  for (PathId path = summary.tree.size(); path-- > 1;)
    most[summary.tree.parent(path)] += most[path];
  return most;
}

/// What a time is a share of.
double whole_of(const Summary& summary, MetricId metric) {
  const auto largest = [&](MetricId of) { return std::ranges::max(inclusive_most(summary, of)); };
  if (is_one_of(metric, {"gpu_time", "own_gpu_time", "gpu_busy"})) return largest("gpu_time");
  if (metric == "sample_time" || !metric.is_builtin()) return largest(metric);
  const bool is_of_all_threads = is_one_of(metric, {"thread_time", "work", "wait"});
  return std::max(largest("time"), is_of_all_threads ? largest("thread_time") : 0);
}

/// One metric of two different paths as one value.
RankStats joined(const RankStats& a, const RankStats& b, Combine how) {
  if (how == Combine::none) return {};
  if (a.ranks == 0 || b.ranks == 0) return a.ranks == 0 ? b : a;
  const int ranks = std::max(a.ranks, b.ranks);
  const int max_rank = a.max_rank == b.max_rank ? a.max_rank : -1;
  if (how == Combine::sum) {
    // A rank that lacks one of the paths has only the other's value.
    const double least = (a.ranks == ranks ? a.min : 0) + (b.ranks == ranks ? b.min : 0);
    return {ranks, max_rank, least, a.max + b.max, a.sum + b.sum};
  }
  const auto pick = [&](double x, double y) {
    return how == Combine::min ? std::min(x, y) : std::max(x, y);
  };
  return {ranks, max_rank, pick(a.min, b.min), pick(a.max, b.max),
          ranks * pick(a.mean(), b.mean())};
}

/// Adds the paths that stay and the folded ones to `folded`, and returns the place of each path.
std::vector<PathId> place_paths(const Summary& summary, const std::vector<bool>& stays,
                                std::optional<MetricId> by, CallTree& folded) {
  const CallTree& tree = summary.tree;
  const std::vector<Placed> order = depth_first(summary, by);
  std::vector<PathId> places(tree.size());
  std::map<std::pair<PathId, bool>, std::vector<PathId>> groups;  // by parent, and kernels apart
  for (const auto [path, depth] : order) {
    const PathId parent = tree.parent(path);
    if (stays[path]) {
      places[path] = folded.add(places[parent], tree.frame_id(path));
    } else if (stays[parent]) {
      groups[{parent, is_gpu_work(tree.kind(path))}].push_back(path);
    }
  }
  for (const auto& [key, paths] : groups) {
    const auto [parent, is_of_kernels] = key;
    const FrameKind last = tree.kind(paths.back());  // rows come last
    const std::string name = name_of_folded(paths.size(), is_of_kernels ? "kernel" : "row");
    const PathId place =
        folded.add(places[parent], {is_row(last) ? FrameKind::region : last, name, folded_source});
    for (const PathId path : paths) places[path] = place;
  }
  for (const auto [path, depth] : order) {
    if (!stays[tree.parent(path)]) places[path] = places[tree.parent(path)];
  }
  return places;
}

}  // namespace

std::vector<bool> large_paths(const Summary& summary, std::span<const MetricId> shown,
                              double least_share) {
  const CallTree& tree = summary.tree;
  std::vector<bool> is_large(tree.size());
  std::vector<bool> is_timed(tree.size());
  for (const MetricId metric : std::set(shown.begin(), shown.end())) {
    if (summary.metrics[metric].unit != "ns" && summary.metrics[metric].unit != "sec") continue;
    const double least = least_share * whole_of(summary, metric);
    const std::vector<double> most = inclusive_most(summary, metric);
    summary.for_each(metric, [&](PathId path, const RankStats& stats) {
      if (stats.ranks > 0) is_timed[path] = true;
      if (least_share == 0 || (most[path] > 0 && most[path] >= least)) is_large[path] = true;
    });
  }
  // The threads, ranks or blocks of a row only break its figures down, and go with it.
  const auto is_part = [&](PathId path) {
    return tree.kind(path) == FrameKind::thread || tree.kind(path) == FrameKind::group;
  };
  is_large[root_path] = true;
  for (PathId path = tree.size(); path-- > 1;) {
    if (!is_timed[path] && !is_part(path)) is_large[path] = true;
    if (is_large[path]) is_large[tree.parent(path)] = true;
  }
  for (PathId path = 1; path < tree.size(); ++path) {
    if (is_part(path)) is_large[path] = is_large[tree.parent(path)];
  }
  return is_large;
}

Summary with_others_folded(const Summary& summary, const std::vector<bool>& stays,
                           std::optional<MetricId> by) {
  Summary result;
  static_cast<model::Measurement&>(result) = summary;
  result.tree = summary.tree.without_paths();
  result.ranks = summary.ranks;
  result.unavailable = summary.unavailable;
  const std::vector<PathId> places = place_paths(summary, stays, by, result.tree);
  for (const MetricId metric : summary.metrics.ids()) {
    const bool needs_descendants = is_exclusive(summary, metric);
    const Combine how = combine_of(summary, metric);
    model::Column<RankStats> values;
    summary.for_each(metric, [&](PathId path, const RankStats& stats) {
      if (!needs_descendants && !stays[summary.tree.parent(path)]) return;
      const RankStats* known = values.find(places[path]);
      const RankStats both = known != nullptr ? joined(*known, stats, how) : stats;
      values[places[path]] = both;
    });
    values.for_each([&](PathId path, const RankStats& all) { result.merge(path, metric, all); });
  }
  return result;
}

std::string name_of_folded(std::size_t count, std::string_view noun) {
  return fmt::format("({} smaller {}{})", count, noun, count == 1 ? "" : "s");
}

model::Frame without_serial_number(const model::Frame& frame) {
  model::Frame plain = frame;
  if (frame.kind != FrameKind::region) return plain;
  for (const char* mark : {", seq = ", ", op_id = "})
    plain.name = plain.name.substr(0, plain.name.find(mark, 1));
  return plain;
}

}  // namespace sonde::analysis
