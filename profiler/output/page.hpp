// The parts that every text report is made of.
#pragma once

#include "output/columns.hpp"
#include "output/table.hpp"

namespace sonde::output {

/// A table with the headings of the text columns, and then those of the figures. A null heading is
/// left out.
TextTable table_of(std::initializer_list<const char*> texts, const Columns& columns,
                   const Layout& layout);

/// A name at its depth, then a cell for each of `texts`, then the row's figures.
Line line_of(std::string_view name, const Row& row, std::size_t depth, const Columns& columns,
             std::initializer_list<std::string_view> texts = {});

/// The name of a path, with a mark if it was left open.
std::string name_of(const Summary& summary, PathId path);

/// Whether the rows have call sites, which then need a column.
bool has_call_sites(const Summary& summary);

/// A line for each path; with `by`, the largest of that metric first.
std::string tree_table(const Summary& summary, const Options& options, const char* heading,
                       const Columns& columns, std::optional<MetricId> by = {});

/// The tables, with the metadata before them and the matrix and the notes after. A summary with no
/// path gets the note `if_empty`, if there is one.
std::string page(const Summary& summary, const Options& options, std::string tables,
                 std::string_view if_empty = "No region was measured.");

}  // namespace sonde::output
