// sample-report: where the CPU time went, by function, line, module, region, thread and call path.
#include <fmt/core.h>

#include "analysis/functions.hpp"
#include "output/page.hpp"
#include "output/sample_coverage.hpp"
#include "output/short_tables.hpp"

namespace sonde::output {
namespace {

using model::FrameKind;

/// Each section is a path below the root, and becomes a table under this heading.
constexpr const char* by_function = "Function";
constexpr const char* by_line = "Line";
constexpr const char* by_module = "Module";
constexpr const char* by_region = "Path";
constexpr const char* by_thread = "Thread";
constexpr const char* by_call_path = "Call path";

class Tabulator {
 public:
  Tabulator(const Profile& profile, const Options& options)
      : profile_(profile), by_(options.by), summary_(profile) {
    summary_.tree = {};
    // The sections are printed in the order made, and those without samples are not.
    for (const char* name : {by_function, by_line, by_module, by_region, by_thread, by_call_path})
      section(name);
  }

  Summary run() {
    has_rows_ = !profile_.tree.rows().empty();
    for (const analysis::Stack& stack : analysis::stacks_of(profile_)) add(stack);
    add_coverage(profile_, summary_);
    return std::move(summary_);
  }

 private:
  PathId section(const char* name) {
    return summary_.tree.add(root_path, {FrameKind::group, name});
  }

  /// Adds a row of the profile, with the rows above it, when its first sample comes.
  PathId place_of(PathId row) {
    if (row == root_path)
      return summary_.tree.add(section(by_region), {FrameKind::region, "(no region)"});
    std::vector<PathId> missing;
    for (; row != root_path && !places_.contains(row); row = profile_.tree.parent(row))
      missing.push_back(row);
    PathId place = row == root_path ? section(by_region) : places_[row];
    for (; !missing.empty(); missing.pop_back())
      places_[missing.back()] = place = summary_.tree.add(place, profile_.tree[missing.back()]);
    return place;
  }

  /// The summary's frame for the function of a profile's frame, whatever its line.
  model::FrameId function_of(model::FrameId line) {
    const auto [known, is_new] = functions_.try_emplace(line);
    if (is_new) {
      const model::Frame frame = profile_.tree.frames()[line];
      known->second = summary_.tree.intern({.kind = FrameKind::function,
                                            .name = analysis::function_name(frame),
                                            .location = {frame.location.module}});
    }
    return known->second;
  }

  void add(const analysis::Stack& stack) {
    model::CallTree& tree = summary_.tree;
    const double ns = profile_.value(stack.path, "sample_time");
    const auto charge = [&](PathId path) {
      for (; path != root_path; path = tree.parent(path)) {
        summary_.add(path, "samples", profile_.value(stack.path, "samples"));
        summary_.add(path, "time", ns);
      }
    };
    const model::FrameId leaf = function_of(profile_.tree.frame_id(stack.path));
    const model::Location place = profile_.tree[stack.path].location;
    const auto with_leaf = [&](PathId path) { return by_.functions ? tree.add(path, leaf) : path; };
    if (by_.functions) charge(tree.add(section(by_function), leaf));
    if (by_.lines) {
      model::Frame line = tree.frames()[leaf];
      line.location = place;
      charge(tree.add(section(by_line), line));
    }
    if (by_.modules) {
      charge(tree.add(section(by_module),
                      {FrameKind::group, place.module.empty() ? "(no module)" : place.module}));
    }
    if (has_rows_ || !by_.functions) charge(with_leaf(place_of(stack.row)));
    if (by_.threads || by_.ranks) {
      const std::string rank = by_.ranks ? fmt::format("rank {}", profile_.rank) : "";
      const std::string thread = by_.threads ? fmt::format("thread {}", stack.thread) : "";
      const char* gap = by_.threads && by_.ranks ? ", " : "";
      charge(with_leaf(tree.add(section(by_thread), {FrameKind::region, rank + gap + thread})));
    }
    if (by_.call_paths) {
      PathId path = section(by_call_path);
      for (auto frame = stack.functions.rbegin(); frame != stack.functions.rend(); ++frame)
        path = tree.add(path, function_of(*frame));
      charge(path);
      summary_.add(path, "own_time", ns);
    }
  }

  const Profile& profile_;
  Breakdown by_;
  Summary summary_;
  std::map<PathId, PathId> places_;  ///< of the profile's rows
  std::map<model::FrameId, model::FrameId> functions_;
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

std::vector<PathId> sections_of(const Summary& summary) {
  std::vector<PathId> sections;
  for (PathId path = 1; path < summary.tree.size(); ++path) {
    if (summary.tree.parent(path) == root_path && summary.find(path, "time"))
      sections.push_back(path);
  }
  // Folding sorts them by time, and keeps the numbers of their frames.
  std::ranges::sort(sections, {}, [&](PathId top) { return summary.tree.frame_id(top); });
  return sections;
}

/// Marks the paths of a section that get a line.
void choose_lines(const Summary& summary, const Options& options, PathId top,
                  std::vector<bool>& is_shown) {
  const std::string_view section = summary.tree[top].name;
  const double all_ns = summary.sum(top, "time");
  const bool is_below_rows = section == by_region || section == by_thread;
  const std::size_t most = is_below_rows ? (options.max_functions + 3) / 4 : options.max_functions;
  const bool has_floor = options.max_functions > 0 && section != by_function && section != by_line;
  const auto is_small = [&](const RankStats& time, bool is_of_row) {
    if (const auto share = options.layout.min_share)
      return time.max < *share * all_ns / summary.ranks;
    return has_floor && !is_of_row && time.sum < all_ns / 200;
  };
  std::map<PathId, std::size_t> functions;  // how many each path shows
  is_shown[top] = true;
  for (const auto [path, depth] : analysis::depth_first(summary, MetricId("time"), top)) {
    const PathId parent = summary.tree.parent(path);
    const bool is_of_row = is_row(summary.tree.kind(path));
    is_shown[path] = is_shown[parent] && !is_small(*summary.find(path, "time"), is_of_row) &&
                     (is_of_row || most == 0 || ++functions[parent] <= most);
  }
}

std::string name_at(const model::Frame& frame, std::size_t depth, const Layout& layout) {
  if (frame.title().find_first_not_of(' ') == std::string_view::npos) return "(no name)";
  const bool is_too_long = frame.name.size() + 2 * depth + 3 > layout.max_column_width;
  return frame.kind == FrameKind::function && is_too_long
             ? analysis::brief_function_name(frame.name)
             : std::string(frame.title());
}

/// As in `halo.cpp:40`, or without debug information `exchange+0x1f`.
std::string line_name(const model::Frame& frame) {
  return (frame.location.line > 0 ? "" : analysis::brief_function_name(frame.name)) +
         frame.location.line_text();
}

std::string section_table(const Summary& summary, const Options& options, PathId top,
                          const std::vector<bool>& is_shown, std::optional<MetricId> by) {
  const std::string_view section = summary.tree[top].name;
  const Columns columns = columns_of(summary, top);
  const bool has_sites = section == by_region && has_call_sites(summary);
  const char* heading = section.data();  // NOLINT(*-stringview-data-usage): a zero follows it
  const char* second = section == by_line ? by_function : has_sites ? "Call site" : nullptr;
  const bool has_modules = section != by_module && options.by.modules;
  TextTable table =
      table_of({heading, second, has_modules ? by_module : ""}, columns, options.layout);
  double hidden_ns = 0;
  for (const auto [path, depth] : analysis::depth_first(summary, by, top)) {
    if (!is_shown[path]) {
      if (is_shown[summary.tree.parent(path)]) hidden_ns += summary.sum(path, "time");
      continue;
    }
    const model::Frame frame = summary.tree[path];
    const std::string_view module = is_row(frame.kind) || !has_modules ? "" : frame.location.module;
    std::string name = name_at(frame, depth, options.layout);
    if (!is_row(frame.kind) && (section == by_region || section == by_thread))
      name.insert(0, "|- ");
    const Row row{summary, path};
    if (section == by_line) {
      const bool is_folded = frame.source == analysis::folded_source;
      table.add(line_of(line_name(frame), row, 0, columns, {is_folded ? "" : name, module}));
    } else if (has_sites) {
      table.add(line_of(name, row, depth, columns, {frame.location.text(), module}));
    } else {
      table.add(line_of(name, row, depth, columns, {module}));
    }
  }
  if (hidden_ns == 0) return table.text();
  return fmt::format("{}Lesser lines, left out: {:.2f}%.\n", table.text(),
                     100 * hidden_ns / summary.sum(top, "time"));
}

std::string section_tables(const Summary& summary, const Options& options,
                           const std::vector<bool>& is_shown, std::optional<MetricId> by) {
  std::string text;
  for (const PathId top : sections_of(summary))
    text += (text.empty() ? "" : "\n") + section_table(summary, options, top, is_shown, by);
  return text;
}

std::string tables_of(const Summary& summary, const Options& options) {
  std::vector<bool> is_shown(summary.tree.size());
  const std::vector<PathId> sections = sections_of(summary);
  for (const PathId top : sections) choose_lines(summary, options, top, is_shown);
  if (!options.layout.min_share) {
    const std::size_t rows = std::ranges::count(is_shown, true) - sections.size();
    return section_tables(summary, options, is_shown, MetricId("time")) +
           note_on_length(rows, options.layout);
  }
  is_shown[root_path] = true;
  const Summary folded = analysis::with_others_folded(summary, is_shown, MetricId("time"));
  return section_tables(folded, options, std::vector(folded.tree.size(), true), {});
}

std::string print(const Summary& summary, const Options& options) {
  std::string text = tables_of(summary, options);
  if (text.empty() && !summary.caveats.has_failed("samples"))
    text = "Note: The run was too short for a sample.\n";
  if (const std::string line = coverage_line(summary); !line.empty()) text += '\n' + line;
  return page(summary, options, text, "");
}

}  // namespace

const TextWriter sample_report{[](const Profile& profile, const Options& options) {
                                 return Tabulator(profile, options).run();
                               },
                               print};

}  // namespace sonde::output
