// loop-report: the pace of each loop, in all and over time.
#include "model/lacks.hpp"
#include "output/page.hpp"
#include "support/text.hpp"

namespace sonde::output {
namespace {

using enum Figure;
using model::Block;
using model::Role;

void extend(Block& block, const Block& more) {
  block.iterations += more.iterations;
  block.ns += more.ns;
}

/// Joins neighbours until `is_long_enough`. A last block of no iterations joins the one before.
template <class Test>
std::vector<Block> joined(const std::vector<Block>& blocks, Test is_long_enough) {
  std::vector<Block> result;
  for (const Block& block : blocks) {
    if (result.empty() || (block.iterations > 0 && is_long_enough(result.back())))
      result.emplace_back();
    extend(result.back(), block);
  }
  return result;
}

void add_rates(const std::vector<Block>& blocks, Sheet& sheet, std::size_t entry) {
  std::vector<double> rates;
  for (const Block& block : blocks) {
    if (block.iterations > 0 && block.ns > 0) {
      rates.push_back(1e9 * static_cast<double>(block.iterations) / static_cast<double>(block.ns));
    }
  }
  if (rates.empty()) return;
  sheet.add(entry, slowest_rate, std::ranges::min(rates));
  sheet.add(entry, fastest_rate, std::ranges::max(rates));
}

void add_series(const std::vector<Block>& blocks, std::size_t max_lines, Sheet& sheet,
                model::Lines& lines, std::size_t loop) {
  const std::size_t per_line = max_lines == 0 ? 1 : (blocks.size() + max_lines - 1) / max_lines;
  std::uint64_t done = 0;
  for (std::size_t index = 0; index < blocks.size(); ++index) {
    const std::size_t entry = lines.at(loop, Role::part, "", std::to_string(index / per_line));
    if (index % per_line == 0) sheet.add(entry, first_iteration, done);
    sheet.add(entry, iterations, blocks[index].iterations);
    sheet.add(entry, time, blocks[index].ns);
    done += blocks[index].iterations;
  }
}

Sheet tabulate(const model::Profile& profile, const Layout& layout) {
  const LoopLayout& wanted = layout.loops;
  Sheet sheet(profile);
  model::Lines lines(sheet);
  std::map<std::size_t, std::vector<Block>> series;  // a loop is one line, wherever it ran
  for (const model::Row& row : profile.rows) {
    if (row.kind != model::RowKind::loop || (wanted.targets && !wanted.targets(row.name))) continue;
    const std::size_t entry = lines.at(0, Role::row, row.name);
    sheet.add(entry, iterations, row.iterations);
    sheet.add(entry, time, row.wall_ns());
    if (model::lack::in(profile.metadata, model::lack::iterations)) {
      for (const Figure figure : {iterations, slowest_rate, fastest_rate})
        sheet.entries[entry].figures[figure] = {};
    }
    series[entry].insert(series[entry].end(), row.blocks.begin(), row.blocks.end());
  }
  for (const auto& [entry, recorded] : series) {
    const std::vector<Block> blocks = joined(recorded, [&](const Block& block) {
      // The recorder cuts by a clock that is calibrated only at the end.
      return wanted.block_iterations > 0 ? block.iterations >= wanted.block_iterations
                                         : block.ns >= wanted.block_ns - wanted.block_ns / 10;
    });
    add_rates(blocks, sheet, entry);
    if (wanted.series) add_series(blocks, wanted.max_blocks, sheet, lines, entry);
  }
  return sheet;
}

Columns pace_columns(const Sheet& sheet) {
  Columns columns{column("Iterations", iterations, Over::max)};
  if (sheet.ranks > 1) {
    columns.push_back(column("Min time/rank", time, Over::min));
    columns.push_back(column("Avg time/rank", time, Over::avg));
  }
  columns.push_back(column("Time (s)", time, Over::max));
  return columns;
}

std::string print(const Sheet& sheet, const Layout& layout) {
  Columns of_loops = pace_columns(sheet);
  of_loops.insert(of_loops.end(), {column("Iter/s (min)", slowest_rate, Over::min),
                                   column("Iter/s (max)", fastest_rate, Over::max),
                                   ratio("Iter/s (avg)", iterations, time, 1e9)});
  append_ranks(sheet, time, of_loops);
  Columns of_blocks = pace_columns(sheet);
  of_blocks.insert(of_blocks.begin(), column("Block", first_iteration, Over::min));
  of_blocks.push_back(ratio("Iter/s", iterations, time, 1e9));
  append_ranks(sheet, time, of_blocks);

  std::vector<Line> loops;
  std::map<std::size_t, std::vector<Line>> series;
  for (std::size_t index = 1; index < sheet.entries.size(); ++index) {
    const Entry& entry = sheet.entries[index];
    if (entry.role == Role::row) {
      loops.push_back(line_of(entry, 0, of_loops));
    } else {
      auto& cells = series[entry.parent].emplace_back(line_of(entry, 0, of_blocks)).cells;
      cells.erase(cells.begin());
    }
  }
  const std::size_t width = layout.max_column_width;
  std::string text;
  if (layout.loops.summary) text = format_table(headings_of({"Loop"}, of_loops), loops, width);
  for (const auto& [loop, blocks] : series) {
    text += (text.empty() ? "" : "\n") + support::printable(sheet.entries[loop].name) +
            " over time:\n" + format_table(headings_of({}, of_blocks), blocks, width);
  }
  return page(sheet, layout, text, "No loop was measured.");
}

}  // namespace

const TextWriter loop_report{tabulate, print};

}  // namespace sonde::output
