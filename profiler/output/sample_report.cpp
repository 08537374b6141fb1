// sample-report: where the CPU time went, by function, module, region, thread and call path.
#include <fmt/core.h>

#include "output/page.hpp"
#include "support/function_names.hpp"

namespace sonde::output {
namespace {

using enum Figure;
using model::Role;

/// Each section is an entry below the root, and becomes a table under this heading.
constexpr const char* by_function = "Function";
constexpr const char* by_module = "Module";
constexpr const char* by_region = "Path";
constexpr const char* by_thread = "Thread";
constexpr const char* by_call_path = "Call path";

class Tabulator {
 public:
  Tabulator(const model::Profile& profile, const Layout& layout)
      : profile_(profile), layout_(layout), sheet_(profile), lines_(sheet_) {}

  Sheet run() {
    std::vector<std::size_t> regions;
    for (const model::Row& row : profile_.rows) {
      regions.push_back(regions.empty() ? 0 : region_line(regions[row.parent], row));
      for (const auto& [stack, found] : row.samples) add(stack, found, regions.back());
    }
    return std::move(sheet_);
  }

 private:
  std::size_t section(const char* name) { return lines_.at(0, Role::section, name); }

  std::size_t region_line(std::size_t parent, const model::Row& row) {
    if (parent == 0) {
      section(by_function);  // the sections are printed in the order made
      section(by_module);
    }
    return lines_.at(parent == 0 ? section(by_region) : parent, Role::row, row.name, "", row.kind);
  }

  std::size_t function_line(std::size_t parent, std::uint32_t index) {
    const model::Frame& frame = profile_.frames.at(index);
    return lines_.at(parent, Role::function,
                     frame.function.empty() ? "(no symbol)" : frame.function, frame.module);
  }

  /// Charges an entry and all above it, and returns it.
  std::size_t charge(std::size_t entry, const model::Samples& found) {
    for (std::size_t at = entry; at != 0; at = sheet_.entries[at].parent) {
      sheet_.add(at, samples, found.count);
      sheet_.add(at, time, found.ns);
    }
    return entry;
  }

  void add(const model::Stack& stack, const model::Samples& found, std::size_t region) {
    const std::uint32_t leaf = stack.frames.at(0);
    charge(function_line(section(by_function), leaf), found);
    charge(lines_.at(section(by_module), Role::part, profile_.frames.at(leaf).module), found);
    if (profile_.rows.size() > 1) {
      if (region == 0) region = lines_.at(section(by_region), Role::row, "(no region)");
      charge(function_line(region, leaf), found);
    }
    if (layout_.threads || layout_.ranks) {
      const std::string rank = layout_.ranks ? fmt::format("rank {}", profile_.rank) : "";
      const std::string thread = layout_.threads ? fmt::format("thread {}", stack.thread) : "";
      const char* gap = layout_.threads && layout_.ranks ? ", " : "";
      charge(function_line(lines_.at(section(by_thread), Role::row, rank + gap + thread), leaf),
             found);
    }
    if (layout_.call_paths) {
      std::size_t entry = section(by_call_path);
      for (auto frame = stack.frames.rbegin(); frame != stack.frames.rend(); ++frame) {
        entry = function_line(entry, *frame);
      }
      sheet_.add(charge(entry, found), own_time, found.ns);
    }
  }

  const model::Profile& profile_;
  const Layout& layout_;
  Sheet sheet_;
  model::Lines lines_;
};

Columns columns_of(const Sheet& sheet, const Entry& section) {
  Columns columns{column("Samples", samples)};
  if (sheet.ranks > 1) {
    // A rank with no sample somewhere spent no time there.
    const int ranks = sheet.ranks;
    const auto over_all = [ranks](const char* title, bool is_min) {
      return Column{title, 6, [=](const Entry& entry) {
                      const model::Spread& spread = entry.figures.at(time);
                      const double least = spread.ranks < ranks ? 0 : spread.min;
                      return Cell{(is_min ? least : spread.sum / ranks) / 1e9};
                    }};
    };
    columns.insert(columns.end(),
                   {over_all("Min time/rank", true), column("Max time/rank", time, Over::max),
                    over_all("Avg time/rank", false)});
  }
  columns.push_back(column(sheet.ranks > 1 ? "Total time" : "Time (sec)", time));
  columns.push_back(share("Time %", time, section, time));
  if (section.name == by_call_path) columns.push_back(share("Own %", own_time, section, time));
  if (sheet.ranks > 1) columns.push_back(column("Slowest rank", time, Over::max_rank));
  return columns;
}

std::string section_table(const Sheet& sheet, const Layout& layout, std::size_t top) {
  const Entry& section = sheet.entries[top];
  const Columns columns = columns_of(sheet, section);
  const bool is_flat = section.name == by_function || section.name == by_module;
  const bool is_call_tree = section.name == by_call_path;
  const std::size_t most =
      is_flat || is_call_tree ? layout.max_functions : (layout.max_functions + 3) / 4;
  const double least =
      layout.max_functions == 0 || section.name == by_function ? 0 : section.sum(time) / 200;

  std::vector<Line> lines;
  std::map<std::size_t, std::size_t> shown{{top, 0}};  // entries, and how many functions each has
  double hidden = 0;
  for (const auto [index, depth] : analysis::depth_first(sheet, time, top)) {
    Entry entry = sheet.entries[index];
    if (entry.find(time) == nullptr || !shown.contains(entry.parent)) continue;
    if (entry.role != Role::row &&
        (entry.sum(time) < least || (most > 0 && ++shown[entry.parent] > most))) {
      hidden += entry.sum(time);
      continue;
    }
    shown[index] = 0;
    if (entry.role == Role::function) {
      const bool fits = entry.name.size() + 2 * depth + 3 <= layout.max_column_width;
      if (!fits) entry.name = support::bare_name(entry.name);
      if (!is_flat && !is_call_tree) entry.name = "|- " + entry.name;
    }
    lines.push_back(line_of(entry, depth, columns, {entry.detail}));
  }
  const char* second = section.name == by_module ? "" : by_module;
  std::string text = format_table(headings_of({section.name.c_str(), second}, columns),
                                  std::move(lines), layout.max_column_width);
  if (hidden > 0) {
    text += fmt::format("Lesser lines, left out: {:.2f}%.\n", 100 * hidden / section.sum(time));
  }
  return text;
}

std::string print(const Sheet& sheet, const Layout& layout) {
  std::string text;
  for (std::size_t index = 1; index < sheet.entries.size(); ++index) {
    const Entry& entry = sheet.entries[index];
    if (entry.role != Role::section || entry.find(time) == nullptr) continue;
    text += (text.empty() ? "" : "\n") + section_table(sheet, layout, index);
  }
  const bool is_explained =
      !text.empty() || sheet.caveats.unmeasured.contains(model::need::samples);
  return page(sheet, layout, is_explained ? text : "Note: The run was too short for a sample.\n",
              "");
}

}  // namespace

const TextWriter sample_report{[](const model::Profile& profile, const Layout& layout) {
                                 return Tabulator(profile, layout).run();
                               },
                               print};

}  // namespace sonde::output
