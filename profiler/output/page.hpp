// The parts that every text report is made of.
#pragma once

#include "analysis/tree.hpp"
#include "output/columns.hpp"
#include "output/table.hpp"

namespace sonde::output {

/// The headings of the text columns, then those of the figures.
std::vector<Heading> headings_of(std::initializer_list<const char*> texts, const Columns& columns);

/// The entry's name at its depth, then a cell for each of `texts`, then its figures.
Line line_of(const Entry& entry, std::size_t depth, const Columns& columns,
             const std::vector<std::string>& texts = {});

/// A line for each entry below `top`; with `by`, the largest of that figure first.
std::string tree_table(const Sheet& sheet, const Layout& layout, const char* heading,
                       const Columns& columns, std::optional<Figure> by = {}, std::size_t top = 0);

/// The tables, with the metadata before them and the matrix and the notes after. A sheet with no
/// entry gets the note `if_empty`, if there is one.
std::string page(const Sheet& sheet, const Layout& layout, const std::string& tables,
                 std::string_view if_empty = "No region was measured.");

}  // namespace sonde::output
