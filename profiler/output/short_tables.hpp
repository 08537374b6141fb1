// The option min_share, for the tables of text reports.
#pragma once

#include <fmt/core.h>

#include "analysis/small_rows.hpp"
#include "output/columns.hpp"

namespace sonde::output {

/// Without the rows that are below `least_share` in all of these columns.
inline Summary shortened(const Summary& summary, const Columns& columns, double least_share,
                         std::optional<MetricId> by = {}) {
  std::vector<MetricId> shown;
  for (const Column& column : columns) {
    if (column.metric) shown.push_back(*column.metric);
  }
  return analysis::with_others_folded(summary, analysis::large_paths(summary, shown, least_share),
                                      by);
}

/// A line that mentions the option, for a long report that was made without it.
inline std::string note_on_length(std::size_t rows, const Layout& layout) {
  constexpr std::size_t long_report = 200;
  if (layout.min_share || rows <= long_report) return "";
  return fmt::format("Note: There are {} rows; min_share=1 folds those below 1% of the time.\n",
                     rows);
}

/// `print(summary, by)` makes a table with a line for each path.
std::string with_min_share(const Summary& summary, const Layout& layout, const Columns& columns,
                           std::optional<MetricId> by, auto print) {
  if (layout.min_share) return print(shortened(summary, columns, *layout.min_share, by), {});
  return print(summary, by) + note_on_length(summary.tree.size() - 1, layout);
}

}  // namespace sonde::output
