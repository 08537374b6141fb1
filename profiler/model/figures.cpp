#include "model/figures.hpp"

#include <algorithm>

namespace sonde::model {
namespace {

/// `whole` describes what the four metrics have in common.
Figure statistics_of(const Metric& whole) {
  const auto one = [&](const std::string& suffix, Combine combine) {
    Metric metric = whole;
    metric.name += '.' + suffix;
    metric.title += " (" + suffix + ')';
    metric.extent = Extent::visit;
    metric.combine = combine;
    return metric;
  };
  Metric count = one("count", Combine::sum);
  count.unit = "";
  count.decimals = 0;
  return {one("sum", Combine::sum), one("min", Combine::min), one("max", Combine::max), count};
}

std::map<std::string_view, Figure> list_builtin_figures() {
  std::map<std::string_view, Figure> all;
  all[figure::iteration_time] =
      statistics_of({figure::iteration_time, "Time/iter", "ns", 6, "loop_stats"});
  for (const auto& [name, title] :
       {std::pair{figure::bytes_read, "I/O read"}, {figure::bytes_written, "I/O written"}})
    all[name] = {{name, title, "bytes", 0, "io", Extent::self, Combine::sum, Shown::by_default}};
  for (const auto& [name, title, unit] : {std::array{figure::sends, "Sends/visit", ""},
                                          {figure::receives, "Recvs/visit", ""},
                                          {figure::collectives, "Collectives/visit", ""},
                                          {figure::destinations, "Dst ranks/visit", ""},
                                          {figure::origins, "Src ranks/visit", ""},
                                          {figure::sent_size, "Bytes/send", "bytes"},
                                          {figure::received_size, "Bytes/recv", "bytes"}})
    all[name] = statistics_of({name, title, unit, 0, "comm_stats"});
  return all;
}

/// The columns of table files, and the names that Hatchet gives to its own.
constexpr auto column_names = std::to_array<std::string_view>(
    {"path", "name", "node", "nid", "rank", "mpi.rank", "count", "block", "time (inc)",
     "time (gpu)", "Node order", "Threads", "Visits"});

}  // namespace

const std::map<std::string_view, Figure>& builtin_figures() {
  static const auto* const all = new auto(list_builtin_figures());  // reports are made at exit
  return *all;
}

std::string program_figure_name(std::string_view name) {
  const auto is_its_figure = [&](const auto& entry) { return name.starts_with(entry.first); };
  const bool is_taken =
      Metrics().find(name) || std::ranges::any_of(builtin_figures(), is_its_figure) ||
      std::ranges::count(column_names, name) > 0 ||
      std::ranges::count(builtin_metrics, name, &BasicMetric<std::string_view>::title) > 0;
  return (is_taken ? "user." : "") + std::string(name);
}

Figure program_count(std::string_view name) {
  const std::string own = program_figure_name(name);
  return {{.name = own, .title = own, .shown = Shown::always}};
}

Figure program_value(std::string_view name, Shown shown) {
  const std::string own = program_figure_name(name);
  Figure metrics = statistics_of({own, own});
  Metric& largest = *std::ranges::find(metrics, Combine::max, &Metric::combine);
  largest.name = largest.title = own;
  largest.shown = shown;
  return metrics;
}

std::optional<MetricId> find_statistic(const Metrics& metrics, const std::string& figure,
                                       Statistic statistic) {
  const auto [suffix, combine] = statistic == Statistic::min   ? std::pair{".min", Combine::min}
                                 : statistic == Statistic::max ? std::pair{".max", Combine::max}
                                                               : std::pair{".sum", Combine::sum};
  for (const std::string& name : {figure + suffix, figure}) {
    if (const auto found = metrics.find(name); found && metrics[*found].combine == combine)
      return found;
  }
  return std::nullopt;
}

}  // namespace sonde::model
