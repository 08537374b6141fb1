#include "output/table.hpp"

#include <algorithm>

#include "support/text.hpp"

namespace sonde::output {
namespace {

/// However deep a row is, this much of its name shows.
constexpr std::size_t min_text_width = 24;

void fit(Line& line, const std::vector<Heading>& headings, std::size_t max_text_width) {
  line.cells.resize(headings.size());
  for (std::size_t column = 0; column < headings.size(); ++column) {
    if (!headings[column].is_text) continue;
    const std::size_t indent = column == 0 ? line.indent : 0;
    const std::size_t room = std::max(max_text_width - std::min(indent, max_text_width),
                                      std::min(min_text_width, max_text_width));
    line.cells[column] = std::string(indent, ' ') + support::clip_middle(line.cells[column], room);
  }
}

}  // namespace

std::string format_table(const std::vector<Heading>& headings, std::vector<Line> lines,
                         std::size_t max_text_width) {
  for (Line& line : lines) fit(line, headings, max_text_width);
  Line titles;
  for (const Heading& heading : headings) titles.cells.push_back(heading.title);
  lines.insert(lines.begin(), titles);

  std::vector<std::size_t> widths(headings.size());
  for (const Line& line : lines) {
    for (std::size_t column = 0; column < widths.size(); ++column) {
      widths[column] = std::max(widths[column], support::character_count(line.cells[column]));
    }
  }

  std::string text;
  for (const Line& line : lines) {
    std::string row;
    for (std::size_t column = 0; column < widths.size(); ++column) {
      const std::string& cell = line.cells[column];
      const std::string padding(widths[column] - support::character_count(cell), ' ');
      row += headings[column].is_text ? cell + padding : padding + cell;
      row += ' ';
    }
    row.erase(row.find_last_not_of(' ') + 1);
    text += row + '\n';
  }
  return text;
}

}  // namespace sonde::output
