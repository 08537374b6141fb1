#include "model/profile.hpp"

namespace sonde::model {

void combine(Column<Number>& column, PathId path, Combine how, Number value) {
  const Number* known = column.find(path);
  column[path] = known == nullptr ? value : combined(how, *known, value);
}

void Profile::add(PathId path, MetricId metric, Number value) {
  if (metric.index >= columns.size()) columns.resize(metric.index + 1);
  combine(columns[metric.index], path, metrics[metric].combine, value);
}

void Profile::add(PathId path, MetricId amount, const Amounts& amounts) {
  add(path, amount, amounts.count);
  add(path, amount.bytes(), amounts.bytes);
  if (amounts.sizes.empty()) return;
  add(path, amount.smallest(), amounts.sizes.least);
  add(path, amount.largest(), amounts.sizes.most);
}

void Profile::add_time(PathId path, std::uint32_t thread, std::uint64_t ns) {
  ThreadTimes& threads = times[path];
  auto place = std::ranges::lower_bound(threads, thread, {}, &ThreadTimes::value_type::first);
  if (place == threads.end() || place->first != thread) place = threads.insert(place, {thread, 0});
  place->second += ns;
}

void Profile::time_callers() {
  for (PathId path = 1; path < tree.size(); ++path) {
    if (tree.kind(path) == FrameKind::caller) times[path] = {};
  }
  for (PathId path = tree.size(); path-- > 1;) {
    if (tree.kind(tree.parent(path)) != FrameKind::caller) continue;
    for (const auto& [thread, ns] : ThreadTimes(times.get(path)))
      add_time(tree.parent(path), thread, ns);
  }
}

const Column<Number>& Profile::column(MetricId metric) const {
  static const auto* const none = new Column<Number>;
  return metric.index < columns.size() ? columns[metric.index] : *none;
}

std::vector<MetricId> Profile::measured() const {
  std::vector<MetricId> found = metrics.ids();
  std::erase_if(found, [&](MetricId metric) { return column(metric).empty(); });
  return found;
}

std::uint64_t Profile::whole(PathId path, MetricId metric) const {
  constexpr Number most = std::numeric_limits<std::uint64_t>::max();
  return static_cast<std::uint64_t>(std::clamp<Number>(column(metric).get(path), 0, most));
}

Amounts Profile::amounts(PathId path, MetricId amount) const {
  Amounts found{whole(path, amount), whole(path, amount.bytes()), {}};
  if (has(path, amount.smallest()))
    found.sizes = {whole(path, amount.smallest()), whole(path, amount.largest())};
  return found;
}

std::uint64_t Profile::wall_ns(PathId path) const {
  std::uint64_t longest = 0;
  for (const auto& [thread, ns] : times.get(path)) longest = std::max(longest, ns);
  return longest;
}

std::uint64_t Profile::thread_ns(PathId path) const {
  std::uint64_t sum = 0;
  for (const auto& [thread, ns] : times.get(path)) sum += ns;
  return sum;
}

}  // namespace sonde::model
