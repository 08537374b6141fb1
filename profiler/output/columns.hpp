// The columns that reports can show, defined once for text and for files.
#pragma once

#include <optional>
#include <vector>

#include "output/writers.hpp"

namespace sonde::output {

using model::Entry;
using model::Figure;
using model::Sheet;

/// A number, or nothing because nothing happened, or nothing because it could not be measured.
struct Cell {
  std::optional<double> value;
  bool unavailable = false;
};

struct Column {
  std::string title;
  int decimals = 6;
  std::function<Cell(const Entry&)> cell;
};

using Columns = std::vector<Column>;

/// Over the ranks that have the figure. For one rank the first four are the same.
enum class Over { min, avg, max, total, max_rank, ranks };

/// A figure in the unit that reports use for it: seconds, MB, or as it is.
Column column(std::string title, Figure figure, Over over = Over::total);

/// The mean of `part` in percent of the mean of `whole`, which is the entry's own unless given.
Column percent(std::string title, Figure part, Figure whole, const Entry* whole_of = nullptr);

/// The total of `part` in percent of the total of `whole` in another entry: shares that add up.
Column share(std::string title, Figure part, const Entry& whole_of, Figure whole);

/// The total of one figure over that of another, times `scale`.
Column ratio(std::string title, Figure above, Figure below, double scale = 1);

/// Whether any entry but the root has the figure, with a maximum above `above`.
bool any_has(const Sheet& sheet, Figure figure, double above = -1);

/// For a sheet of several ranks: which has the most of `figure`, and how many have it at all, if
/// anywhere some do not.
void append_ranks(const Sheet& sheet, Figure figure, Columns& columns);

/// Appends what the layout asks for, and the columns of threads and of Kokkos if they have figures.
/// With `across_ranks` they give spreads, and otherwise single values.
void append_optional(const Sheet& sheet, const Layout& layout, bool across_ranks, Columns& columns);

}  // namespace sonde::output
