#include "output/page.hpp"

#include <fmt/core.h>

#include "output/matrix.hpp"
#include "output/notes.hpp"
#include "support/text.hpp"

namespace sonde::output {

using support::printable;

TextTable table_of(std::initializer_list<const char*> texts, const Columns& columns,
                   const Layout& layout) {
  std::vector<Heading> headings;
  for (const char* text : texts) headings.push_back({text, true});
  for (const Column& column : columns) headings.push_back({column.title});
  return {headings, layout.max_column_width};
}

Line line_of(std::string_view name, const Row& row, std::size_t depth, const Columns& columns,
             std::initializer_list<std::string_view> texts) {
  // Past this depth a number stands for the indent, which would make the text grow as its square.
  constexpr std::size_t deepest_indent = 40;
  Line line{2 * std::min(depth, deepest_indent), {}};
  line.cells.reserve(1 + texts.size() + columns.size());
  line.cells.push_back((depth > deepest_indent ? fmt::format("[{}] ", depth) : "") +
                       printable(name));
  for (const std::string_view text : texts) line.cells.push_back(printable(text));
  for (const Column& column : columns) {
    const Cell cell = column.cell(row);
    line.cells.push_back(cell.value ? with_decimals(*cell.value, column.decimals)
                                    : (cell.unavailable ? "n/a" : ""));
  }
  return line;
}

std::string name_of(const Summary& summary, PathId path) {
  return std::string(summary.tree[path].title()) +
         (summary.find(path, "left_open") ? " (open)" : "");
}

std::string tree_table(const Summary& summary, const Options& options, const char* heading,
                       const Columns& columns, std::optional<MetricId> by) {
  TextTable table = table_of({heading}, columns, options.layout);
  for (const auto [path, depth] : analysis::depth_first(summary, by))
    table.add(line_of(name_of(summary, path), {summary, path}, depth, columns));
  return table.text();
}

std::string page(const Summary& summary, const Options& options, std::string tables,
                 std::string_view if_empty) {
  if (options.layout.with_metadata) {
    std::string lines;
    for (const auto& [key, value] : summary.metadata)
      lines += fmt::format("{:<24}: {}\n", printable(key), printable(value));
    tables.insert(0, lines + '\n');
  }
  if (options.by.rank_pairs) tables += matrix_table(summary);
  const auto explains = [](const auto& source) {
    return source.first != model::gpu_source && !source.second.reason.empty();
  };
  if (summary.tree.size() == 1 && std::ranges::none_of(summary.caveats.sources, explains) &&
      !if_empty.empty())
    tables += fmt::format("Note: {}\n", if_empty);
  for (const std::string& note : notes(summary)) tables += "Note: " + printable(note) + '\n';
  return tables;
}

}  // namespace sonde::output
