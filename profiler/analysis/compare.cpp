#include "analysis/compare.hpp"

#include <cmath>
#include <set>

#include "analysis/call_sites.hpp"
#include "analysis/filter.hpp"
#include "analysis/tree.hpp"
#include "model/lacks.hpp"

namespace sonde::analysis {
namespace {

using model::RankStats;

double median_of(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[values.size() / 2] + values[(values.size() - 1) / 2]) / 2;
}

/// The runs of one side that have a path, and its number in each.
using Runs = std::vector<std::pair<const Summary*, PathId>>;

/// The sum of `metrics`, which are those of `all`.
Pair pair_of(const std::array<Runs, 2>& sides, const model::Metrics& all,
             std::initializer_list<MetricId> metrics, double RankStats::*over_ranks) {
  const auto sample = [&](const Runs& runs) {
    std::vector<double> values;
    bool is_unavailable = false;
    for (const auto& [run, path] : runs) {
      std::optional<double> sum;
      for (const MetricId metric : metrics) {
        const auto stats = run->find(path, run->metrics.translate(all, metric));
        if (stats && stats->ranks == 0) is_unavailable = true;
        if (stats && stats->ranks > 0) sum = sum.value_or(0) + *stats.*over_ranks;
      }
      if (sum) values.push_back(*sum);
    }
    return values.empty() ? Sample{.is_unavailable = is_unavailable} : sample_of(std::move(values));
  };
  return {sample(sides[0]), sample(sides[1])};
}

Outcome judge(const Pair& pair, const Tolerance& tolerance) {
  if (pair.a.median == 0 || pair.b.median == 0)
    return Outcome::same;  // one side did not measure it
  const bool has_grown = pair.change() > 0;
  const Sample& low = has_grown ? pair.a : pair.b;
  const Sample& high = has_grown ? pair.b : pair.a;
  const double change = high.median - low.median;
  if (change <= std::max(tolerance.share * low.median, tolerance.floor_ns)) return Outcome::same;
  // Disturbances only ever add time, so the best runs must differ too.
  const bool is_clear = change > 3 * std::hypot(low.noise, high.noise) &&
                        high.least > low.least * (1 + tolerance.share) && high.least > low.median;
  return !is_clear ? Outcome::unclear : has_grown ? Outcome::slower : Outcome::faster;
}

Difference difference_of(const std::array<Runs, 2>& sides, const Tolerance& tolerance) {
  Difference found{Outcome::same,
                   false,
                   pair_of(sides, {}, {"time"}, &RankStats::max),
                   pair_of(sides, {}, {"gpu_time"}, &RankStats::max),
                   pair_of(sides, {}, {"visits"}, &RankStats::sum),
                   pair_of(sides, {},
                           {"to_device", "to_host", "on_device", "message_bytes",
                            MetricId("copied").bytes(), "bytes"},
                           &RankStats::sum)};
  const Outcome on_gpu = judge(found.gpu_time, tolerance);
  found.outcome = judge(found.time, tolerance);
  found.is_on_gpu =
      found.outcome != Outcome::slower &&
      (on_gpu == Outcome::slower || (on_gpu != Outcome::same && found.outcome == Outcome::same));
  if (found.is_on_gpu) found.outcome = on_gpu;
  if (sides[0].empty()) found.outcome = Outcome::added;
  if (sides[1].empty()) found.outcome = Outcome::gone;
  return found;
}

/// A wait may move from one call to another and leave the region around them as it was.
bool is_moved_wait(const Comparison& result, PathId path) {
  const CallTree& tree = result.paths.tree;
  const Difference& one = result.differences[path];
  return !tree[path].source.empty() && !one.is_on_gpu &&
         2 * result.differences[tree.parent(path)].time.change() < one.time.change();
}

void find_causes(Comparison& result) {
  std::vector<double> explained(result.differences.size());
  for (PathId path = result.paths.tree.size(); path-- > 0;) {
    Difference& one = result.differences[path];
    if (one.outcome == Outcome::slower && is_moved_wait(result, path)) {
      one.outcome = Outcome::slower_within;
    } else if (one.outcome == Outcome::slower) {
      const double change = (one.is_on_gpu ? one.gpu_time : one.time).change();
      if (2 * explained[path] > change) one.outcome = Outcome::slower_within;
      explained[path] = std::max(explained[path], change);
    }
    explained[result.paths.tree.parent(path)] += explained[path];
  }
}

/// The values that a key has on one side.
std::string values_of(std::span<const Summary> runs, const std::string& key) {
  std::set<std::string> values;
  for (const Summary& run : runs)
    values.insert(run.metadata.contains(key) ? run.metadata.at(key) : "(none)");
  std::string text;
  for (const std::string& value : values) text += (text.empty() ? "" : " | ") + value;
  return text;
}

/// Whether a key differs between any two runs.
bool is_incidental(const std::string& key) {
  return key == "pid" || key == "date" || key == "sonde.clock_ns" || key == "opts:output" ||
         key == "opts:outdir" || key == model::lack::key || key.starts_with("starttime.") ||
         key.starts_with("launchda");
}

void compare_other_metrics(const std::array<std::span<const Summary>, 2>& sides,
                           const std::vector<std::array<Runs, 2>>& runs,
                           const model::MetricNames& asked, Comparison& result) {
  const model::Metrics& all = result.paths.metrics;
  for (const MetricId id : all.ids()) {
    const model::Metric& metric = all[id];
    const bool is_wanted = metric.shown != model::Shown::on_request || asked.has(metric);
    if (!is_wanted || metric.title.empty() || !result.paths.has(id)) continue;
    const auto has_it = [&](const Summary& run) { return run.has(run.metrics.translate(all, id)); };
    if (std::ranges::none_of(sides[0], has_it) || std::ranges::none_of(sides[1], has_it)) {
      result.one_sided.insert(metric.title);
      continue;
    }
    const auto over_ranks =
        metric.combine == model::Combine::min ? &RankStats::min : &RankStats::max;
    result.paths.for_each(id, [&](PathId path, const RankStats& /*of both sides*/) {
      result.other_metrics[path].push_back({id, pair_of(runs[path], all, {id}, over_ranks)});
    });
  }
}

}  // namespace

Sample sample_of(std::vector<double> values) {
  const auto [least, most] = std::ranges::minmax(values);
  const double median = median_of(values);
  for (double& value : values) value = std::abs(value - median);
  // The median deviation as a standard one, and that as the error of a median.
  return {median, least, most, 1.48 * median_error * median_of(values) / std::sqrt(values.size())};
}

bool Comparison::has_regression() const {
  return std::ranges::count(differences, Outcome::slower, &Difference::outcome) > 0;
}

bool Comparison::shares_no_path() const {
  return differences.size() > 1 &&
         std::all_of(differences.begin() + 1, differences.end(), [](const Difference& one) {
           return one.outcome == Outcome::added || one.outcome == Outcome::gone;
         });
}

Summary summary_of(std::span<const Profile> ranks) {
  const auto summary_by_names = [](const Profile& profile) {
    // Not every format keeps the kind of a row.
    const auto by_name = [](const model::Frame& frame) {
      return is_row(frame.kind) ? model::frame_named(frame.name) : frame;
    };
    // Lines move between versions, and one side may have no call sites at all.
    return summarise(with_frames(with_callers(profile, Callers::none), by_name), Kernels::own);
  };
  Summary all = summary_by_names(ranks[0]);
  for (const Profile& profile : ranks.subspan(1)) all.merge(summary_by_names(profile));
  return all;
}

Comparison compare(std::span<const Summary> a, std::span<const Summary> b, Tolerance tolerance,
                   const model::MetricNames& asked) {
  Comparison result{{}, {}, {}, {}, {}, {a.size(), b.size()}, tolerance};
  std::vector<std::array<Runs, 2>> runs;
  std::set<std::string> keys;
  for (const auto& [side, summaries] : {std::pair{0, a}, {1, b}}) {
    for (const Summary& run : summaries) {
      const std::vector<PathId> places = result.paths.merge(run);
      runs.resize(result.paths.tree.size());
      for (PathId path = 0; path < places.size(); ++path)
        runs[places[path]][side].emplace_back(&run, path);
      for (const auto& [key, value] : run.metadata) keys.insert(key);
    }
  }
  for (const auto& sides : runs) result.differences.push_back(difference_of(sides, tolerance));
  find_causes(result);
  compare_other_metrics({a, b}, runs, asked, result);
  for (const std::string& key : keys) {
    const std::pair values{values_of(a, key), values_of(b, key)};
    if (!is_incidental(key) && values.first != values.second) result.metadata[key] = values;
  }
  return result;
}

}  // namespace sonde::analysis
