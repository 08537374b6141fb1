#include "analysis/tree.hpp"

#include <numeric>

#include "support/numbers.hpp"

namespace sonde::analysis {

std::vector<Placed> depth_first(const Summary& summary, std::optional<MetricId> by, PathId top) {
  const CallTree& tree = summary.tree;
  // The children of path p are children[ends[p]] up to children[ends[p + 1]].
  std::vector<PathId> ends(tree.size() + 1);
  for (PathId path = 1; path < tree.size(); ++path) ++ends[tree.parent(path)];
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  std::vector<PathId> children(tree.size() - 1);
  for (PathId path = tree.size(); path-- > 1;) children[--ends[tree.parent(path)]] = path;

  std::vector<Placed> placed;
  std::vector<Placed> waiting;
  const auto queue_children = [&](PathId parent, std::uint32_t depth) {
    const auto first = children.begin() + ends[parent];
    auto last = children.begin() + ends[parent + 1];
    const auto key = [&](PathId path) {
      return std::pair(is_row(tree.kind(path)), by ? -summary.sum(path, *by) : 0);
    };
    if (!std::ranges::is_sorted(first, last, {}, key))
      std::ranges::stable_sort(first, last, {}, key);
    while (last != first) waiting.push_back({*--last, depth});
  };
  queue_children(top, 0);
  while (!waiting.empty()) {
    placed.push_back(waiting.back());
    waiting.pop_back();
    queue_children(placed.back().path, placed.back().depth + 1);
  }
  return placed;
}

PathId enclosing_row(const CallTree& tree, PathId path) {
  PathId above = tree.parent(path);
  while (tree.kind(above) == model::FrameKind::caller) above = tree.parent(above);
  return above;
}

std::string path_name(const CallTree& tree, PathId path) {
  if (path == root_path) return "(whole run)";
  std::string text;
  for (int steps = 0; path != root_path && steps < 12; path = tree.parent(path))
    text.insert(0, steps++ > 0 ? "/" : "").insert(0, tree[path].name);
  return path == root_path ? text : ".../" + text;
}

std::vector<std::uint64_t> exclusive_ns(const Profile& profile) {
  std::vector<std::uint64_t> exclusive(profile.tree.size());
  for (PathId path = 0; path < exclusive.size(); ++path) {
    const std::uint64_t ns = profile.wall_ns(path);
    std::uint64_t& parents = exclusive[profile.tree.parent(path)];
    parents -= std::min(parents, ns);
    exclusive[path] = ns;
  }
  return exclusive;
}

model::Column<model::Number> inclusive(const Profile& profile, MetricId metric) {
  model::Column<model::Number> values = profile.column(metric);
  for (PathId path = profile.tree.size(); path-- > 1;) {
    if (const model::Number* value = values.find(path))
      combine(values, profile.tree.parent(path), profile.metrics[metric].combine, *value);
  }
  return values;
}

bool is_listed_before(const model::Frame& a, const model::Frame& b) {
  return std::tie(a.kind, a.name, a.direction, a.roles) <
         std::tie(b.kind, b.name, b.direction, b.roles);
}

GpuWork gpu_work_of(const Profile& profile) {
  const CallTree& tree = profile.tree;
  std::vector<PathId> all;
  for (PathId path = 1; path < tree.size(); ++path) {
    if (is_gpu_work(tree.kind(path))) all.push_back(path);
  }
  std::ranges::stable_sort(all, is_listed_before, [&](PathId path) { return tree[path]; });
  GpuWork work;
  for (const PathId path : all) work[tree.parent(path)].push_back(path);
  return work;
}

std::optional<double> busy_ns(const Profile& profile, PathId row, double gpu_ns,
                              double counted_ns) {
  if (!profile.has(row, "gpu_busy")) return std::nullopt;
  const double busy = profile.value(row, "gpu_busy");
  return counted_ns == 0 ? busy : std::min(gpu_ns, busy + counted_ns);
}

std::vector<Stack> stacks_of(const Profile& profile) {
  const CallTree& tree = profile.tree;
  std::vector<Stack> stacks;
  profile.column("samples").for_each([&](PathId path, model::Number /*count*/) {
    std::vector<model::FrameId> functions;
    PathId at = path;
    for (; tree.kind(at) == model::FrameKind::function; at = tree.parent(at))
      functions.push_back(tree.frame_id(at));
    const auto thread = support::number_in<std::uint32_t>(tree[at].name).value_or(0);
    stacks.push_back({tree.parent(at), thread, std::move(functions), path});
  });
  std::ranges::sort(stacks);
  return stacks;
}

}  // namespace sonde::analysis
