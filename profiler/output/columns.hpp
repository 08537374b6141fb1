// The columns that reports can show, defined once for text and for files.
#pragma once

#include "output/writers.hpp"

namespace sonde::output {

using model::RankStats;

/// What a line of a table is about.
struct Row {
  const Summary& summary;
  PathId path;
  bool without_kernels = false;  ///< which have lines of their own

  [[nodiscard]] std::optional<RankStats> find(MetricId metric) const {
    return summary.find(path, without_kernels && metric == "gpu_time" ? "gpu_copy_time" : metric);
  }
};

/// A number, or nothing because nothing happened, or nothing because it could not be measured.
struct Cell {
  std::optional<double> value;
  bool unavailable = false;
};

struct Column {
  std::string title;
  int decimals = 6;
  std::function<Cell(const Row&)> cell;
  std::optional<MetricId> metric{};  ///< if it shows one as it is
  std::string unit{};                ///< that another tool's file has stated
  std::string attribute{};           ///< in a .cali file, if a query has named it
};

using Columns = std::vector<Column>;

/// Over the ranks that have the metric. For one rank the first four are the same.
enum class Over { min, avg, max, total, max_rank, ranks };

/// A metric in the unit that tables use for it. Unless it is built in, the column refers to
/// `metrics`.
Column column(std::string title, MetricId metric, Over over = Over::total,
              const model::Metrics& metrics = {});

/// The mean of `part` in percent of the mean of `whole`, which is the row's own unless a path is
/// given.
Column percent(std::string title, MetricId part, MetricId whole, std::optional<PathId> of = {});

/// The total of `part` in percent of the total time of another path: shares that add up.
Column share(std::string title, MetricId part, PathId of);

/// The total of one metric over that of another, times `scale`.
Column ratio(std::string title, MetricId above, MetricId below, double scale = 1);

/// For a summary of several ranks: which has the most time, and how many have any, if anywhere
/// some do not.
void append_ranks(const Summary& summary, Columns& columns);

/// Appends the metrics that are asked for or always shown, and the columns of threads if there are
/// several. With `across_ranks` they give spreads, and otherwise single values.
void append_optional(const Summary& summary, const model::MetricNames& asked, bool across_ranks,
                     Columns& columns);

}  // namespace sonde::output
