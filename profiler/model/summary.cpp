#include "model/summary.hpp"

#include <cmath>

namespace sonde::model {

void RankStats::merge(const RankStats& other) {
  if (other.ranks == 0) return;
  if (ranks == 0 || other.max > max || (other.max == max && other.max_rank < max_rank)) {
    max = other.max;
    max_rank = other.max_rank;
  }
  min = ranks == 0 ? other.min : std::min(min, other.min);
  sum += other.sum;
  ranks += other.ranks;
}

Summary::Summary(const Profile& profile)
    : Measurement{profile.tree.without_paths(),
                  profile.metrics,
                  profile.rank,
                  profile.job_size,
                  profile.metadata,
                  profile.caveats,
                  {}} {
  add(root_path, "time", profile.wall_ns(root_path));
}

std::vector<PathId> Summary::add_rows(const Profile& profile) {
  const CallTree& all = profile.tree;
  const bool has_only_rows = all.rows().size() + 1 == all.size();
  if (has_only_rows) tree = all;
  std::vector<PathId> places(all.size());
  for (PathId path = 1; path < all.size(); ++path) {
    const PathId parent = places[all.parent(path)];
    places[path] = has_only_rows            ? path
                   : is_row(all.kind(path)) ? tree.add(parent, all.frame_id(path))
                                            : parent;
    if (profile.has(path, "left_open")) add(places[path], "left_open", 1);
  }
  return places;
}

Summary::Values& Summary::values_of(MetricId metric) {
  if (metric.index >= values_.size()) values_.resize(metric.index + 1);
  return values_[metric.index];
}

void Summary::add(PathId path, MetricId metric, Number value) {
  double& sum = values_of(metric).first[path];
  sum = (std::isnan(sum) ? 0 : sum) + static_cast<double>(value);
}

void Summary::mark_unavailable(PathId path, MetricId metric) {
  values_of(metric).first[path] = std::nan("");
}

void Summary::merge(PathId path, MetricId metric, RankStats stats) {
  if (const auto known = find(path, metric)) stats.merge(*known);
  values_of(metric).second[path] = stats;
}

void Summary::add_traffic(const Traffic& more) {
  add_to(traffic, more);
  if (traffic.size() <= most_pairs) return;
  std::vector<std::pair<Traffic::key_type, Amounts>> pairs(traffic.begin(), traffic.end());
  std::ranges::stable_sort(pairs, std::greater{}, [](const auto& p) { return p.second.bytes; });
  traffic = {pairs.begin(), pairs.begin() + most_pairs};
}

std::vector<PathId> Summary::merge(const Summary& other) {
  std::vector<PathId> places(other.tree.size());
  for (PathId path = 1; path < other.tree.size(); ++path)
    places[path] = tree.add(places[other.tree.parent(path)], other.tree[path]);
  for (const MetricId theirs : other.metrics.ids()) {
    const MetricId ours = theirs.is_builtin() ? theirs : metrics.add(other.metrics[theirs]);
    if (!ours.is_builtin() && metrics[ours].unit.empty())
      metrics.raise_decimals(ours, other.metrics[theirs].decimals);
    other.for_each(theirs, [&](PathId path, RankStats stats) { merge(places[path], ours, stats); });
    if (other.unavailable.contains(theirs)) unavailable.insert(ours);
  }
  ranks += other.ranks;
  caveats.merge(other.caveats);
  add_traffic(other.traffic);
  insides.merge(other.insides);
  for (const auto& [key, finding] : other.findings) {
    const auto [known, is_new] = findings.emplace(key, finding);
    if (is_new) continue;
    Finding& kept = known->second;
    const int both = kept.ranks + finding.ranks;
    if (std::pair(finding.gain_ns, kept.rank) > std::pair(kept.gain_ns, finding.rank))
      kept = finding;
    kept.ranks = both;
  }
  return places;
}

std::optional<RankStats> Summary::find(PathId path, MetricId metric) const {
  if (metric.index < values_.size()) {
    const auto& [own, merged] = values_[metric.index];
    if (const RankStats* stats = merged.find(path)) return *stats;
    if (const double* value = own.find(path))
      return std::isnan(*value) ? RankStats{} : RankStats{1, rank, *value, *value, *value};
  }
  if (path != root_path && unavailable.contains(metric) && is_row(tree.kind(path)))
    return RankStats{};
  return std::nullopt;
}

bool Summary::has(MetricId metric) const {
  return metric.index < values_.size() &&
         !(values_[metric.index].first.empty() && values_[metric.index].second.empty());
}

}  // namespace sonde::model
