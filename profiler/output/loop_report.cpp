// loop-report: the pace of each loop, in all and over time.
#include "model/lacks.hpp"
#include "output/loop_series.hpp"
#include "output/page.hpp"
#include "output/short_tables.hpp"
#include "support/text.hpp"

namespace sonde::output {
namespace {

using model::Block;
using model::FrameKind;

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

void add_rates(const std::vector<Block>& blocks, Summary& summary, PathId path) {
  std::vector<double> rates;
  for (const Block& block : blocks) {
    if (block.iterations > 0 && block.ns > 0) {
      rates.push_back(1e9 * static_cast<double>(block.iterations) / static_cast<double>(block.ns));
    }
  }
  if (rates.empty()) return;
  summary.add(path, "slowest_rate", std::ranges::min(rates));
  summary.add(path, "fastest_rate", std::ranges::max(rates));
}

void add_series(const std::vector<Block>& blocks, std::size_t max_lines, Summary& summary,
                PathId loop) {
  const std::size_t per_line = max_lines == 0 ? 1 : (blocks.size() + max_lines - 1) / max_lines;
  std::uint64_t done = 0;
  for (std::size_t index = 0; index < blocks.size(); ++index) {
    const PathId path =
        summary.tree.add(loop, {FrameKind::group, std::to_string(index / per_line)});
    if (index % per_line == 0) summary.add(path, "first_iteration", done);
    summary.add(path, "iterations", blocks[index].iterations);
    summary.add(path, "time", blocks[index].ns);
    done += blocks[index].iterations;
  }
}

Summary tabulate(const Profile& profile, const Options& options) {
  Summary summary(profile);
  summary.tree = {};
  add_loops(profile, profile.tree.rows(), options.loops, summary, root_path);
  return summary;
}

Columns pace_columns(const Summary& summary) {
  Columns columns{column("Iterations", "iterations", Over::max)};
  if (summary.ranks > 1) {
    columns.push_back(column("Min time/rank", "time", Over::min));
    columns.push_back(column("Avg time/rank", "time", Over::avg));
  }
  columns.push_back(column("Time (s)", "time", Over::max));
  return columns;
}

std::string tables_of(const Summary& summary, const Options& options) {
  Columns of_loops = pace_columns(summary);
  of_loops.insert(of_loops.end(), {column("Iter/s (min)", "slowest_rate", Over::min),
                                   column("Iter/s (max)", "fastest_rate", Over::max),
                                   ratio("Iter/s (avg)", "iterations", "time", 1e9)});
  append_ranks(summary, of_loops);
  Columns of_blocks = pace_columns(summary);
  of_blocks.insert(of_blocks.begin(), column("Block", "first_iteration", Over::min));
  of_blocks.push_back(ratio("Iter/s", "iterations", "time", 1e9));
  append_ranks(summary, of_blocks);

  TextTable loops = table_of({"Loop"}, of_loops, options.layout);
  std::map<PathId, TextTable> series;
  for (PathId path = 1; path < summary.tree.size(); ++path) {
    const PathId loop = summary.tree.parent(path);
    Line line = line_of(summary.tree[path].name, {summary, path}, 0,
                        loop == root_path ? of_loops : of_blocks);
    if (loop == root_path) {
      loops.add(line);
    } else {
      line.cells.erase(line.cells.begin());
      series.try_emplace(loop, table_of({}, of_blocks, options.layout)).first->second.add(line);
    }
  }
  std::string text = options.loops.summary ? loops.text() : "";
  for (const auto& [loop, blocks] : series) {
    text += (text.empty() ? "" : "\n") + support::printable(summary.tree[loop].name) +
            " over time:\n" + blocks.text();
  }
  return text;
}

std::string print(const Summary& summary, const Options& options) {
  const std::optional<double>& least = options.layout.min_share;
  const std::string text =
      least ? tables_of(shortened(summary, pace_columns(summary), *least), options)
            : tables_of(summary, options) +
                  note_on_length(summary.tree.rows().size(), options.layout);
  return page(summary, options, text, "No loop was measured.");
}

}  // namespace

void add_loops(const Profile& profile, std::span<const PathId> rows, const LoopOptions& wanted,
               Summary& summary, PathId top) {
  std::map<PathId, std::vector<Block>> series;  // a loop is one line, wherever it ran
  const bool lacks_iterations = model::lack::in(profile.metadata, model::lack::iterations);
  if (lacks_iterations) summary.unavailable.insert({"iterations", "slowest_rate", "fastest_rate"});
  for (const PathId row : rows) {
    const model::Frame frame = profile.tree[row];
    if (frame.kind != FrameKind::loop || (wanted.targets && !wanted.targets(frame.name))) continue;
    const PathId path = summary.tree.add(top, frame);
    if (!lacks_iterations) summary.add(path, "iterations", profile.value(row, "iterations"));
    summary.add(path, "time", profile.wall_ns(row));
    std::ranges::copy(profile.blocks.get(row), std::back_inserter(series[path]));
  }
  for (const auto& [path, recorded] : series) {
    const std::vector<Block> blocks = joined(recorded, [&](const Block& block) {
      // The recorder cuts by a clock that is calibrated only at the end.
      return wanted.block_iterations > 0 ? block.iterations >= wanted.block_iterations
                                         : block.ns >= wanted.block_ns - wanted.block_ns / 10;
    });
    add_rates(blocks, summary, path);
    if (wanted.series) add_series(blocks, wanted.max_blocks, summary, path);
  }
}

const TextWriter loop_report{tabulate, print};

}  // namespace sonde::output
