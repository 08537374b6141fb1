#include "output/columns.hpp"

#include "model/figures.hpp"

namespace sonde::output {
namespace {

double value_of(const RankStats& stats, Over over) {
  const std::array<double, 6> values{stats.min, stats.mean(),         stats.max,
                                     stats.sum, 1.0 * stats.max_rank, 1.0 * stats.ranks};
  return values.at(static_cast<std::size_t>(over));
}

/// A cell that `compute` fills if the row has the metric.
Cell cell_of(const Row& row, MetricId metric, auto compute) {
  const auto stats = row.find(metric);
  if (!stats) return {};
  return stats->ranks == 0 ? Cell{std::nullopt, true} : compute(*stats);
}

/// `compute` gets the two metrics' figures, unless the divisor is unavailable or zero.
Cell quotient(const Row& row, MetricId above, std::optional<RankStats> below, auto compute) {
  return cell_of(row, above, [&](const RankStats& stats) {
    if (below && below->ranks == 0) return Cell{std::nullopt, true};
    return !below || below->sum == 0 ? Cell{} : Cell{compute(stats, *below)};
  });
}

Over over_of(model::Statistic statistic) {
  constexpr std::array all{Over::total, Over::min, Over::max, Over::avg};
  return all.at(static_cast<std::size_t>(statistic));
}

/// Nothing if the summary has no such figure.
std::optional<Column> column_of(const model::Selection& selection, const model::Metrics& metrics) {
  const auto id = find_statistic(metrics, selection.figure, selection.of_readings);
  const auto count = metrics.find(selection.figure + ".count");
  const bool is_mean = selection.of_readings == model::Statistic::avg;
  if (!id || (is_mean && !count)) return std::nullopt;
  const Over over = selection.of_ranks && !is_mean ? over_of(*selection.of_ranks) : Over::total;
  Column made = column(selection.title, *id, over, metrics);
  made.attribute = selection.attribute != selection.title ? selection.attribute : "";
  made.unit = selection.unit.empty() && metrics[*id].unit == "ns" ? "sec" : selection.unit;
  if (!is_mean) return made;
  made.decimals = std::max(made.decimals, 2);
  made.cell = [sum = made.cell, readings = column("", *count, over, metrics).cell](const Row& row) {
    Cell mean = sum(row);
    const double divisor = readings(row).value.value_or(0);
    mean.value = mean.value && divisor > 0 ? std::optional(*mean.value / divisor) : std::nullopt;
    return mean;
  };
  return made;
}

/// The optional columns, with Caliper's titles and in its ways to show several ranks.
class Appender {
 public:
  Appender(const Summary& summary, const model::MetricNames& asked, bool across_ranks,
           Columns& columns)
      : summary_(summary), asked_(asked), across_ranks_(across_ranks), columns_(columns) {}

  void run() {
    if (shows("gpu_time")) {
      prefixed("GPU time (E)", "own_gpu_time");
      prefixed("GPU time (I)", "gpu_time");
    }
    if (shows("gpu_busy")) suffixed("GPU Busy", "gpu_busy");
    described(false);
    if (shows("to_device") || shows("to_host") || shows("on_device")) {
      suffixed("Copy CPU->GPU", "to_device");
      suffixed("Copy GPU->CPU", "to_host");
      if (any_has("on_device")) suffixed("Copy GPU->GPU", "on_device");
    }
    if (any_has("threads", 1)) {
      plain("Threads", "threads", Over::max);
      plain(across_ranks_ ? "Thread Time (avg)" : "Thread Time", "thread_time", Over::avg);
    }
    if (shows("visits")) calls();
    if (shows("shortest_visit")) {
      plain("Visits", "visits", Over::total);
      range("Nsec/visit", "shortest_visit", "thread_time", "visits", "longest_visit");
    }
    if (shows("message_bytes")) {
      range("Msg size", "smallest_message", "message_bytes", "messages", "largest_message");
      bytes_if_any("Bytes read", "read", Over::total);
      bytes_if_any("Bytes written", "written", Over::total);
    }
    if (shows("messages")) {
      suffixed("Msgs sent", "sent");
      suffixed("Msgs recvd", "received");
      plain(across_ranks_ ? "Collectives (max)" : "Collectives", "collective", Over::max);
    }
    bytes_if_any("Deep copy MB", "copied", Over::avg);
    bytes_if_any("Allocated MB", "allocated", Over::avg);
    bytes_if_any("Freed MB", "freed", Over::avg);
    if (shows("host_peak")) plain("Mem HWM MB", "host_peak", Over::max);
    if (shows("gpu_peak")) plain("GPU Mem HWM MB", "gpu_peak", Over::max);
    described(true);
    selected();
  }

 private:
  [[nodiscard]] bool shows(MetricId id) const {
    const model::Metric& metric = summary_.metrics[id];
    return asked_.names.contains(metric.name) ||
           ((asked_.all || metric.shown == model::Shown::always) && summary_.has(id));
  }

  /// Whether any path but the root has the metric, with a maximum above `above`.
  [[nodiscard]] bool any_has(MetricId metric, double above = -1) const {
    bool is_found = false;
    summary_.for_each(metric, [&](PathId path, const RankStats& stats) {
      is_found = is_found || (path != root_path && stats.max > above);
    });
    return is_found;
  }

  /// The built-in metrics, or the others, that have no column yet: all comes from the description.
  void described(bool builtin) {
    for (const MetricId id : summary_.metrics.ids()) {
      const model::Metric& metric = summary_.metrics[id];
      if (id.is_builtin() != builtin || metric.title.empty() || !shows(id) || is_selected(id) ||
          std::ranges::count(columns_, id, &Column::metric) > 0)
        continue;
      const std::size_t first = columns_.size();
      suffixed(metric.title, id);
      if (across_ranks_ && metric.shown == model::Shown::always &&
          metric.combine == model::Combine::sum && metric.source.empty())
        plain(metric.title + " (total)", id, Over::total);
      for (Column& added : std::span(columns_).subspan(first)) {
        if (metric.scale() == 1 && metric.source.empty()) added.unit = metric.unit;
        mark_if_unmeasured(added, metric);
      }
    }
  }

  void mark_if_unmeasured(Column& added, const model::Metric& metric) const {
    if (!summary_.caveats.has_failed(metric.source)) return;
    added.cell = [cell = added.cell](const Row& row) {
      const Cell found = cell(row);
      return !found.value && is_row(row.summary.tree.kind(row.path)) ? Cell{std::nullopt, true}
                                                                     : found;
    };
  }

  /// Those for this kind of table. Over ranks, the selections of one rank serve for a figure that
  /// has no others.
  [[nodiscard]] std::vector<model::Selection> selections() const {
    std::vector<model::Selection> found;
    for (model::Selection one : asked_.selections) {
      const auto is_its_spread = [&](const model::Selection& other) {
        return other.of_ranks && other.figure == one.figure;
      };
      if (across_ranks_ && std::ranges::none_of(asked_.selections, is_its_spread))
        one.of_ranks = one.of_readings;
      if (one.of_ranks.has_value() == across_ranks_) found.push_back(std::move(one));
    }
    return found;
  }

  [[nodiscard]] bool is_selected(MetricId id) const {
    return !id.is_builtin() && std::ranges::any_of(selections(), [&](const auto& one) {
      return find_statistic(summary_.metrics, one.figure, one.of_readings) == id;
    });
  }

  void selected() {
    for (const model::Selection& selection : selections()) {
      std::optional<Column> made = column_of(selection, summary_.metrics);
      if (!made || !made->metric) continue;
      const model::Metric& metric = summary_.metrics[*made->metric];
      if (const auto same = std::ranges::find(columns_, made->title, &Column::title);
          same != columns_.end()) {
        if (same->metric == made->metric) continue;
        made->title += " (" + metric.name + ')';
      }
      mark_if_unmeasured(*made, metric);
      columns_.push_back(std::move(*made));
    }
  }

  void plain(const std::string& title, MetricId metric, Over over) {
    columns_.push_back(column(title, metric, over, summary_.metrics));
  }

  void bytes_if_any(const char* title, MetricId amount, Over over) {
    if (any_has(amount)) plain(title, amount.bytes(), over);
  }

  void prefixed(const std::string& title, MetricId metric) {
    if (!across_ranks_) return plain(title, metric, Over::total);
    plain("Min " + title, metric, Over::min);
    plain("Avg " + title, metric, Over::avg);
    plain("Max " + title, metric, Over::max);
    plain("Total " + title, metric, Over::total);
  }

  void suffixed(const std::string& title, MetricId metric) {
    if (!across_ranks_) return plain(title, metric, Over::total);
    plain(title + " (avg)", metric, Over::avg);
    plain(title + " (max)", metric, Over::max);
  }

  void calls() {
    if (across_ranks_) {
      plain("Calls/rank (min)", "visits", Over::min);
      suffixed("Calls/rank", "visits");
    }
    plain(across_ranks_ ? "Calls (total)" : "Calls", "visits", Over::total);
    if (any_has("iterations")) suffixed("Iterations", "iterations");
  }

  void range(const std::string& title, MetricId least, MetricId sum, MetricId count,
             MetricId most) {
    plain(title + " (min)", least, Over::min);
    columns_.push_back(ratio(title + " (avg)", sum, count));
    plain(title + " (max)", most, Over::max);
  }

  const Summary& summary_;
  const model::MetricNames& asked_;
  bool across_ranks_;
  Columns& columns_;
};

}  // namespace

Column column(std::string title, MetricId metric, Over over, const model::Metrics& metrics) {
  const bool is_of_ranks = over == Over::max_rank || over == Over::ranks;
  const double scale = is_of_ranks ? 1 : metrics[metric].scale();
  const int decimals =
      is_of_ranks ? 0 : std::max(metrics[metric].decimals, over == Over::avg ? 1 : 0);
  // Each rank's summary has its own numbers for the metrics that are not built in.
  const auto cell = [=, &metrics](const Row& row) {
    const MetricId own =
        metric.is_builtin() ? metric : row.summary.metrics.translate(metrics, metric);
    return cell_of(row, own, [&](const RankStats& all) {
      const bool is_unknown = over == Over::max_rank && all.max_rank < 0;  // in a folded row
      return is_unknown ? Cell{} : Cell{value_of(all, over) / scale};
    });
  };
  return {std::move(title), decimals, cell, metric};
}

Column percent(std::string title, MetricId part, MetricId whole, std::optional<PathId> of) {
  return {std::move(title), 2, [=](const Row& row) {
            return quotient(
                row, part, row.summary.find(of.value_or(row.path), whole),
                [](auto above, auto below) { return 100 * above.mean() / below.mean(); });
          }};
}

Column share(std::string title, MetricId part, PathId of) {
  return {std::move(title), 2, [=](const Row& row) {
            return cell_of(row, part, [all = row.summary.sum(of, "time")](const RankStats& stats) {
              return all == 0 ? Cell{} : Cell{100 * stats.sum / all};
            });
          }};
}

Column ratio(std::string title, MetricId above, MetricId below, double scale) {
  return {std::move(title), scale == 1 ? 0 : 2, [=](const Row& row) {
            return quotient(row, above, row.find(below),
                            [&](auto sum, auto count) { return scale * sum.sum / count.sum; });
          }};
}

void append_ranks(const Summary& summary, Columns& columns) {
  if (summary.ranks == 1) return;
  columns.push_back(column("Slowest rank", "time", Over::max_rank));
  bool lacks_ranks = false;
  summary.for_each("time", [&](PathId /*path*/, const RankStats& stats) {
    lacks_ranks = lacks_ranks || stats.ranks < summary.ranks;
  });
  if (lacks_ranks) columns.push_back(column("Ranks", "time", Over::ranks));
}

void append_optional(const Summary& summary, const model::MetricNames& asked, bool across_ranks,
                     Columns& columns) {
  Appender(summary, asked, across_ranks, columns).run();
}

}  // namespace sonde::output
