#include "model/metric.hpp"

#include <algorithm>

namespace sonde::model {
namespace {

Metric owned(const BasicMetric<std::string_view>& metric) {
  using std::string;
  const auto& [name, title, unit, decimals, source, extent, combine, shown, least_ns] = metric;
  return {string(name), string(title), string(unit), decimals, string(source),
          extent,       combine,       shown,        least_ns};
}

std::vector<Metric> list_builtins() {
  std::vector<Metric> all(builtin_metrics.size());
  std::ranges::transform(builtin_metrics, all.begin(), owned);
  for (const auto& row : amount_metrics) {
    const Metric amount = owned(row);
    const auto add = [&](const char* name, const char* title, int decimals, Combine combine) {
      all.push_back({amount.name + name, amount.title + title, *name != 0 ? amount.unit : "",
                     decimals, amount.source, Extent::self, combine});
    };
    add("", " count", 0, Combine::sum);
    add(".bytes", amount.decimals > 0 ? " MB" : " bytes", amount.decimals, Combine::sum);
    add(".min", " size (min)", 0, Combine::min);
    add(".max", " size (max)", 0, Combine::max);
  }
  return all;
}

const std::vector<Metric>& builtins() {
  static const auto* const all = new std::vector(list_builtins());  // reports are made at exit
  return *all;
}

}  // namespace

MetricId Metrics::add(const Metric& metric) {
  if (const auto known = by_name_.find(metric.name); known != by_name_.end()) return known->second;
  added_.push_back(metric);
  return by_name_[metric.name] = MetricId(MetricId::first_added + added_.size() - 1);
}

void Metrics::raise_decimals(MetricId id, int decimals) {
  int& own = added_.at(id.index - MetricId::first_added).decimals;
  own = std::max(own, decimals);
}

std::optional<MetricId> Metrics::find(std::string_view name) const {
  if (const auto known = by_name_.find(name); known != by_name_.end()) return known->second;
  const auto found = std::ranges::find(builtins(), name, &Metric::name);
  if (found == builtins().end()) return std::nullopt;
  return MetricId(found - builtins().begin());
}

MetricId Metrics::translate(const Metrics& other, MetricId theirs) const {
  if (theirs.is_builtin()) return theirs;
  const auto known = by_name_.find(other[theirs].name);
  return known != by_name_.end() ? known->second : MetricId(MetricId::first_added + added_.size());
}

const Metric& Metrics::operator[](MetricId id) const {
  return id.is_builtin() ? builtins()[id.index] : added_.at(id.index - MetricId::first_added);
}

std::vector<MetricId> Metrics::ids() const {
  std::vector<MetricId> all(MetricId::first_added + added_.size());
  for (std::size_t index = 0; index < all.size(); ++index) all[index] = MetricId(index);
  return all;
}

}  // namespace sonde::model
