#include "output/page.hpp"

#include <fmt/core.h>

#include "output/notes.hpp"
#include "output/short_tables.hpp"
#include "support/text.hpp"

namespace sonde::output {
namespace {

constexpr std::size_t any_width = 80;

std::string whole_matrix(const model::Summary& summary) {
  std::vector<Heading> headings{{"From \\ To"}};
  for (int to = 0; to < summary.job_size; ++to) headings.push_back({std::to_string(to)});
  TextTable table(headings, any_width);
  for (int from = 0; from < summary.job_size; ++from) {
    Line line{0, {std::to_string(from)}};
    for (int to = 0; to < summary.job_size; ++to) {
      const auto pair = summary.traffic.find({from, to});
      line.cells.push_back(pair == summary.traffic.end() ? "" : std::to_string(pair->second.bytes));
    }
    table.add(line);
  }
  return "\nBytes from rank to rank:\n" + table.text();
}

std::string heaviest_pairs(const model::Summary& summary) {
  std::vector<std::pair<std::pair<int, int>, model::Amounts>> pairs(summary.traffic.begin(),
                                                                    summary.traffic.end());
  std::ranges::stable_sort(pairs, std::greater{}, [](const auto& p) { return p.second.bytes; });
  pairs.resize(std::min<std::size_t>(pairs.size(), 20));
  TextTable table({{"From"}, {"To"}, {"Messages"}, {"Bytes"}}, any_width);
  for (const auto& [ends, amounts] : pairs) {
    table.add({0,
               {std::to_string(ends.first), std::to_string(ends.second),
                std::to_string(amounts.count), std::to_string(amounts.bytes)}});
  }
  return "\nThe heaviest traffic from rank to rank; sonde-profile has all:\n" + table.text();
}

/// A call within another call has no site of its own.
std::string site_text(const model::CallTree& tree, PathId path) {
  const bool needs_site = is_call(tree.kind(path)) && !is_call(tree.kind(tree.parent(path)));
  return needs_site && !tree[path].location.is_call_site() ? "(unknown)"
                                                           : tree[path].location.text();
}

/// The bytes from rank to rank: a matrix for up to 16 ranks, and beyond that the heaviest pairs.
std::string matrix_table(const model::Summary& summary) {
  if (summary.caveats.has_failed("mpi")) return "";
  const auto size = static_cast<std::size_t>(summary.job_size);
  return size * size <= model::Summary::most_pairs ? whole_matrix(summary)
                                                   : heaviest_pairs(summary);
}

}  // namespace

using support::printable;

TextTable table_of(std::initializer_list<const char*> texts, const Columns& columns,
                   const Layout& layout) {
  std::vector<Heading> headings;
  for (const char* text : texts) {
    if (text != nullptr) headings.push_back({text, true});
  }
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

bool has_call_sites(const Summary& summary) {
  return std::ranges::any_of(summary.tree.rows(),
                             [&](PathId row) { return summary.tree[row].location.is_call_site(); });
}

std::string tree_table(const Summary& summary, const Options& options, const char* heading,
                       const Columns& columns, std::optional<MetricId> by) {
  const auto print = [&](const Summary& shown, std::optional<MetricId> order) {
    const bool has_sites = has_call_sites(shown);
    TextTable table =
        table_of({heading, has_sites ? "Call site" : nullptr}, columns, options.layout);
    for (const auto [path, depth] : analysis::depth_first(shown, order)) {
      const std::string name = name_of(shown, path);
      table.add(has_sites
                    ? line_of(name, {shown, path}, depth, columns, {site_text(shown.tree, path)})
                    : line_of(name, {shown, path}, depth, columns));
    }
    return table.text();
  };
  return with_min_share(summary, options.layout, columns, by, print);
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
  const auto is_timed_caller = [&](PathId row) {
    return summary.tree.kind(row) == model::FrameKind::caller && summary.find(row, "time");
  };
  if (options.by.call_paths && std::ranges::any_of(summary.tree.rows(), is_timed_caller))
    tables += "Note: The row of a calling function has only the time of the calls below it.\n";
  for (const std::string& note : notes(summary)) tables += "Note: " + printable(note) + '\n';
  return tables;
}

}  // namespace sonde::output
