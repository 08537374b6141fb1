#include "input/table.hpp"

#include <numeric>

#include "input/metric_names.hpp"
#include "support/text.hpp"

namespace sonde::input {
namespace {

using model::FrameKind;
using model::PathId;

/// Calls `visit(path, metric, meaning, value)` for each value of the table.
void for_each_value(const Table& table, auto visit) {
  for (const Table::Metric& metric : table.metrics) {
    metric.values.for_each([&, meaning = meaning_of(metric)](std::size_t record, double value) {
      visit(table.records[record].path, metric, meaning, value);
    });
  }
}

/// Makes the tree anew, of the paths in `sequence` and with the frames that `frame_of` gives them.
void rebuild_tree(const std::vector<PathId>& sequence, auto frame_of, Table& table) {
  model::CallTree tree;
  std::vector<PathId> places(table.tree.size());
  for (const PathId path : sequence)
    places[path] = tree.add(places[table.tree.parent(path)], frame_of(path));
  table.tree = tree;
  for (Table::Record& record : table.records) record.path = places[record.path];
}

}  // namespace

void arrange_paths(const std::map<PathId, double>& orders, Table& table) {
  const model::CallTree& tree = table.tree;
  std::vector<bool> is_used(tree.size());
  for (const Table::Record& record : table.records) is_used[record.path] = true;
  std::vector<double> first(tree.size(), std::numeric_limits<double>::infinity());  // at or below
  for (const auto& [path, order] : orders) first[path] = order;
  std::vector<PathId> sequence;
  for (PathId path = tree.size(); path-- > 1;) {
    first[tree.parent(path)] = std::min(first[tree.parent(path)], first[path]);
    if (!is_used[path]) continue;
    is_used[tree.parent(path)] = true;
    sequence.push_back(path);
  }
  std::ranges::sort(sequence, {}, [&](PathId path) { return std::pair(first[path], path); });
  rebuild_tree(
      sequence, [&](PathId path) { return tree[path]; }, table);
}

void unescape_names(Table& table) {
  std::vector<PathId> all(table.tree.size() - 1);
  std::iota(all.begin(), all.end(), 1);
  std::string name;
  const auto frame_of = [&](PathId path) {
    model::Frame frame = table.tree[path];
    frame.name = name = support::unescape_bytes(frame.name);
    return frame;
  };
  rebuild_tree(all, frame_of, table);
}

void drop_empty_metrics(Table& table) {
  if (table.is_sondes && table.channels.empty()) return;
  std::erase_if(table.metrics, [](const Table::Metric& metric) { return metric.values.empty(); });
}

void find_leaves(Table& table) {
  const model::CallTree& tree = table.tree;
  std::vector<bool> has_children(tree.size());
  std::vector<bool> is_on_host(tree.size());
  std::vector<bool> is_on_gpu(tree.size());
  std::vector<bool> is_sampled(tree.size());
  for_each_value(table, [&](PathId path, const auto& metric, const Meaning& meaning, double value) {
    if (meaning.quantity == Quantity::time && value != 0) is_on_host[path] = true;
    if (meaning.quantity == Quantity::gpu_time) is_on_gpu[path] = true;
    if (metric.title == model::Metrics()["sample_time"].title) is_sampled[path] = true;
  });
  for (PathId path = tree.size(); path-- > 1;) {
    has_children[tree.parent(path)] = true;
    if (is_on_host[path] || !is_sampled[path])
      is_sampled[path] = is_sampled[tree.parent(path)] = false;
  }
  const auto frame_of = [&](PathId path) -> model::Frame {
    const model::Frame frame = tree[path];
    if (is_sampled[path]) return {FrameKind::function, frame.name};
    const bool is_kernel = tree[tree.parent(path)].has(model::role::launch) ||
                           (is_on_gpu[path] && !frame.name.starts_with("hip"));
    const bool is_row = has_children[path] || is_on_host[path] || frame.kind == FrameKind::gpu_call;
    return is_kernel && !is_row ? model::frame_of_kind("kernel", frame.name) : frame;
  };
  rebuild_tree(tree.rows(), frame_of, table);
}

/// Sonde's own tables have a column of exclusive times, in which the root has no value.
bool is_root_outside(const Table& table) {
  const auto is_own_time = [](const Meaning& meaning) {
    return meaning.quantity == Quantity::time && !meaning.is_inclusive;
  };
  bool is_outside =
      !table.is_sondes || std::ranges::none_of(table.metrics, is_own_time, meaning_of);
  for_each_value(
      table, [&](PathId path, const auto& /*metric*/, const Meaning& meaning, double /*value*/) {
        if (path == model::root_path &&
            (is_own_time(meaning) || meaning.quantity == Quantity::gpu_time))
          is_outside = true;
      });
  return is_outside;
}

}  // namespace sonde::input
