#include "output/page.hpp"

#include <fmt/core.h>

#include "output/matrix.hpp"
#include "output/notes.hpp"
#include "support/text.hpp"

namespace sonde::output {

using support::printable;

std::vector<Heading> headings_of(std::initializer_list<const char*> texts, const Columns& columns) {
  std::vector<Heading> headings;
  for (const char* text : texts) headings.push_back({text, true});
  for (const Column& column : columns) headings.push_back({column.title});
  return headings;
}

Line line_of(const Entry& entry, std::size_t depth, const Columns& columns,
             const std::vector<std::string>& texts) {
  // Past this depth a number stands for the indent, which would make the text grow as its square.
  constexpr std::size_t deepest_indent = 40;
  const std::string number = depth > deepest_indent ? fmt::format("[{}] ", depth) : "";
  Line line{2 * std::min(depth, deepest_indent),
            {number + printable(entry.name) + (entry.left_open ? " (open)" : "")}};
  for (const std::string& text : texts) line.cells.push_back(printable(text));
  for (const Column& column : columns) {
    const Cell cell = column.cell(entry);
    line.cells.push_back(cell.value ? fmt::format("{:.{}f}", *cell.value, column.decimals)
                                    : (cell.unavailable ? "n/a" : ""));
  }
  return line;
}

std::string tree_table(const Sheet& sheet, const Layout& layout, const char* heading,
                       const Columns& columns, std::optional<Figure> by, std::size_t top) {
  std::vector<Line> lines;
  for (const auto [entry, depth] : analysis::depth_first(sheet, by, top)) {
    lines.push_back(line_of(sheet.entries[entry], depth, columns));
  }
  return format_table(headings_of({heading}, columns), std::move(lines), layout.max_column_width);
}

std::string page(const Sheet& sheet, const Layout& layout, const std::string& tables,
                 std::string_view if_empty) {
  std::string text;
  if (layout.metadata) {
    for (const auto& [key, value] : sheet.metadata) {
      text += fmt::format("{:<24}: {}\n", printable(key), printable(value));
    }
    text += '\n';
  }
  text += tables;
  if (layout.matrix) text += matrix_table(sheet);
  if (sheet.entries.size() == 1 && sheet.caveats.unmeasured.empty() && !if_empty.empty()) {
    text += fmt::format("Note: {}\n", if_empty);
  }
  for (const std::string& note : notes(sheet)) text += "Note: " + printable(note) + '\n';
  return text;
}

}  // namespace sonde::output
