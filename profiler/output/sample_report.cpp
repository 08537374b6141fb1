// sample-report: where the CPU time went, by function, module, region, thread and call path.
#include <fmt/core.h>

#include "output/page.hpp"
#include "support/function_names.hpp"

namespace sonde::output {
namespace {

using model::FrameKind;

/// Each section is a path below the root, and becomes a table under this heading.
constexpr const char* by_function = "Function";
constexpr const char* by_module = "Module";
constexpr const char* by_region = "Path";
constexpr const char* by_thread = "Thread";
constexpr const char* by_call_path = "Call path";

class Tabulator {
 public:
  Tabulator(const Profile& profile, const Options& options)
      : profile_(profile), by_(options.by), summary_(profile) {
    summary_.tree = {};
  }

  Summary run() {
    const model::CallTree& tree = profile_.tree;
    const std::vector<analysis::Stack> stacks = analysis::stacks_of(profile_);
    has_rows_ = !tree.rows().empty();
    std::vector<PathId> places(tree.size());
    auto stack = stacks.begin();
    for (PathId row = 0; row < tree.size(); ++row) {
      if (!is_row(tree.kind(row))) continue;
      if (row != root_path) places[row] = add_region(places[tree.parent(row)], tree[row]);
      for (; stack != stacks.end() && stack->row == row; ++stack) add(*stack, places[row]);
    }
    return std::move(summary_);
  }

 private:
  PathId section(const char* name) {
    return summary_.tree.add(root_path, {FrameKind::group, name});
  }

  PathId add_region(PathId parent, const model::Frame& frame) {
    if (parent == root_path) {
      section(by_function);  // the sections are printed in the order made
      section(by_module);
    }
    return summary_.tree.add(parent == root_path ? section(by_region) : parent, frame);
  }

  void add(const analysis::Stack& stack, PathId region) {
    model::CallTree& tree = summary_.tree;
    const double ns = profile_.value(stack.path, "sample_time");
    const auto charge = [&](PathId path) {
      for (; path != root_path; path = tree.parent(path)) {
        summary_.add(path, "samples", profile_.value(stack.path, "samples"));
        summary_.add(path, "time", ns);
      }
    };
    const model::Frame leaf = profile_.tree[stack.path];
    charge(tree.add(section(by_function), leaf));
    charge(tree.add(section(by_module), {FrameKind::group, leaf.location.module}));
    if (has_rows_) {
      if (region == root_path)
        region = tree.add(section(by_region), {FrameKind::region, "(no region)"});
      charge(tree.add(region, leaf));
    }
    if (by_.threads || by_.ranks) {
      const std::string rank = by_.ranks ? fmt::format("rank {}", profile_.rank) : "";
      const std::string thread = by_.threads ? fmt::format("thread {}", stack.thread) : "";
      const char* gap = by_.threads && by_.ranks ? ", " : "";
      charge(
          tree.add(tree.add(section(by_thread), {FrameKind::region, rank + gap + thread}), leaf));
    }
    if (by_.call_paths) {
      PathId path = section(by_call_path);
      for (auto frame = stack.functions.rbegin(); frame != stack.functions.rend(); ++frame)
        path = tree.add(path, profile_.tree.frames()[*frame]);
      charge(path);
      summary_.add(path, "own_time", ns);
    }
  }

  const Profile& profile_;
  Breakdown by_;
  Summary summary_;
  bool has_rows_ = false;
};

Columns columns_of(const Summary& summary, PathId section) {
  Columns columns{column("Samples", "samples")};
  if (summary.ranks > 1) {
    // A rank with no sample somewhere spent no time there.
    const auto over_all = [ranks = summary.ranks](const char* title, bool is_min) {
      return Column{title, 6, [=](const Row& row) {
                      const RankStats stats = *row.find("time");
                      const double least = stats.ranks < ranks ? 0 : stats.min;
                      return Cell{(is_min ? least : stats.sum / ranks) / 1e9};
                    }};
    };
    columns.insert(columns.end(),
                   {over_all("Min time/rank", true), column("Max time/rank", "time", Over::max),
                    over_all("Avg time/rank", false)});
  }
  columns.push_back(column(summary.ranks > 1 ? "Total time" : "Time (sec)", "time"));
  columns.push_back(share("Time %", "time", section));
  if (summary.tree[section].name == by_call_path)
    columns.push_back(share("Own %", "own_time", section));
  if (summary.ranks > 1) columns.push_back(column("Slowest rank", "time", Over::max_rank));
  return columns;
}

std::string section_table(const Summary& summary, const Options& options, PathId top) {
  const std::string_view section = summary.tree[top].name;
  const double all_ns = summary.sum(top, "time");
  const Columns columns = columns_of(summary, top);
  const bool is_flat = section == by_function || section == by_module;
  const bool is_call_tree = section == by_call_path;
  const std::size_t most =
      is_flat || is_call_tree ? options.max_functions : (options.max_functions + 3) / 4;
  const double least = options.max_functions == 0 || section == by_function ? 0 : all_ns / 200;

  const char* heading = section.data();  // NOLINT(*-stringview-data-usage): a zero follows it
  TextTable table =
      table_of({heading, section == by_module ? "" : by_module}, columns, options.layout);
  std::map<PathId, std::size_t> shown{{top, 0}};  // paths, and how many functions each has
  double hidden = 0;
  for (const auto [path, depth] : analysis::depth_first(summary, MetricId("time"), top)) {
    const PathId parent = summary.tree.parent(path);
    const auto time = summary.find(path, "time");
    if (!time || !shown.contains(parent)) continue;
    const model::Frame frame = summary.tree[path];
    if (!is_row(frame.kind) && (time->sum < least || (most > 0 && ++shown[parent] > most))) {
      hidden += time->sum;
      continue;
    }
    shown[path] = 0;
    std::string name(frame.title());
    if (frame.kind == FrameKind::function) {
      if (name.size() + 2 * std::size_t{depth} + 3 > options.layout.max_column_width)
        name = support::bare_name(name);
      if (!is_flat && !is_call_tree) name.insert(0, "|- ");
    }
    table.add(line_of(name, {summary, path}, depth, columns, {frame.location.module}));
  }
  if (hidden == 0) return table.text();
  return fmt::format("{}Lesser lines, left out: {:.2f}%.\n", table.text(), 100 * hidden / all_ns);
}

std::string print(const Summary& summary, const Options& options) {
  std::string text;
  for (PathId path = 1; path < summary.tree.size(); ++path) {
    if (summary.tree.parent(path) == root_path && summary.find(path, "time"))
      text += (text.empty() ? "" : "\n") + section_table(summary, options, path);
  }
  if (text.empty() && !summary.caveats.has_failed("samples"))
    text = "Note: The run was too short for a sample.\n";
  return page(summary, options, text, "");
}

}  // namespace

const TextWriter sample_report{[](const Profile& profile, const Options& options) {
                                 return Tabulator(profile, options).run();
                               },
                               print};

}  // namespace sonde::output
