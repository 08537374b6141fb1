#include "output/comparison.hpp"

#include "analysis/tree.hpp"
#include "output/json_text.hpp"
#include "output/kernel_name.hpp"
#include "output/table.hpp"
#include "support/units.hpp"

namespace sonde::output {
namespace {

using analysis::Comparison;
using analysis::Difference;
using analysis::Outcome;
using analysis::Pair;
using support::printable;

constexpr int format_version = 1;
constexpr std::size_t kernel_width = 40;
constexpr std::array outcome_names{"same",          "unclear", "faster", "slower",
                                   "slower_within", "added",   "gone"};
constexpr std::array outcome_words{"",       "within noise", "faster", "SLOWER",
                                   "slower", "added",        "gone"};

std::vector<analysis::Placed> shown_paths(const Comparison& comparison, bool all) {
  std::vector<bool> is_shown(comparison.differences.size(), all);
  for (std::size_t path = is_shown.size(); path-- > 0;) {
    const Difference& one = comparison.differences[path];
    const double longest = std::max(
        {one.time.a.median, one.time.b.median, one.gpu_time.a.median, one.gpu_time.b.median});
    if (one.outcome != Outcome::same || one.calls.change() != 0 || one.bytes.change() != 0 ||
        longest >= comparison.tolerance.floor_ns)
      is_shown[path] = true;
    if (is_shown[path]) is_shown[comparison.paths.entries[path].parent] = true;
  }
  std::vector<analysis::Placed> placed{{0, 0}};
  for (const auto [path, depth] : analysis::depth_first(comparison.paths)) {
    if (is_shown[path]) placed.push_back({path, depth + 1});
  }
  return placed;
}

void append_times(const Pair& pair, std::vector<std::string>& cells) {
  const auto seconds = [&](const analysis::Sample& one) -> std::string {
    if (one.is_unavailable && pair.is_one_sided()) return "n/a";
    return one.median > 0 ? fmt::format("{:.6f}", one.median / 1e9) : "";
  };
  const bool has_both = pair.a.median > 0 && pair.b.median > 0;
  cells.insert(cells.end(),
               {seconds(pair.a), seconds(pair.b),
                has_both ? fmt::format("{:.3f}", pair.b.median / pair.a.median) : "",
                pair.change() != 0 ? fmt::format("{:+.6f}", pair.change() / 1e9) : ""});
}

std::string changed(const Pair& pair) {
  if (pair.is_one_sided()) {
    return pair.a.is_unavailable ? fmt::format("n/a -> {:.0f}", pair.b.median)
                                 : fmt::format("{:.0f} -> n/a", pair.a.median);
  }
  return pair.change() != 0 ? fmt::format("{:.0f} -> {:.0f}", pair.a.median, pair.b.median) : "";
}

struct Table {
  std::vector<Heading> headings;
  std::vector<Line> lines;
};

/// Without the columns that would be empty.
Table table_of(const Comparison& comparison, bool all) {
  const std::vector<Heading> headings{{"Path", true},   {"A"},          {"B"},     {"B/A"},
                                      {"Change"},       {"Noise"},      {"GPU A"}, {"GPU B"},
                                      {"GPU B/A"},      {"GPU change"}, {"Calls"}, {"Bytes"},
                                      {"Outcome", true}};
  Table table;
  for (const auto [path, depth] : shown_paths(comparison, all)) {
    const Difference& one = comparison.differences[path];
    const model::Entry& entry = comparison.paths.entries[path];
    std::vector<std::string> cells{path == 0 ? "(whole run)" : printable(entry.name)};
    if (entry.role == model::Role::kernel)
      cells[0] = "|- " + printable(shorten_kernel_name(entry.name, kernel_width));
    append_times(one.time, cells);
    const double noise = std::hypot(one.time.a.noise, one.time.b.noise);
    cells.push_back(noise > 0 ? fmt::format("{:.6f}", noise / 1e9) : "");
    append_times(one.gpu_time, cells);
    cells.insert(cells.end(), {changed(one.calls), changed(one.bytes),
                               outcome_words.at(static_cast<std::size_t>(one.outcome))});
    table.lines.push_back({2 * std::min<std::size_t>(depth, 40), std::move(cells)});
  }
  for (std::size_t column = headings.size(); column-- > 0;) {
    if (std::ranges::any_of(table.lines,
                            [&](const Line& line) { return !line.cells[column].empty(); })) {
      table.headings.insert(table.headings.begin(), headings[column]);
    } else {
      for (Line& line : table.lines)
        line.cells.erase(line.cells.begin() + static_cast<long>(column));
    }
  }
  return table;
}

std::vector<std::string> conclusions_of(const Comparison& comparison) {
  const auto [runs_a, runs_b] = comparison.runs;
  std::vector<std::string> sentences;
  for (std::size_t path = 0; path < comparison.differences.size(); ++path) {
    const Difference& one = comparison.differences[path];
    if (one.outcome != Outcome::slower) continue;
    const Pair& pair = one.is_on_gpu ? one.gpu_time : one.time;
    sentences.push_back(
        fmt::format("Regression: {} takes {:.0f}% longer{}, {} against {}.",
                    printable(analysis::path_of(comparison.paths, path)),
                    100 * pair.change() / pair.a.median, one.is_on_gpu ? " on the GPU" : "",
                    support::as_time(pair.b.median), support::as_time(pair.a.median)));
  }
  if (sentences.empty()) {
    sentences.push_back(fmt::format("No regression above {:g}% and {}.",
                                    100 * comparison.tolerance.share,
                                    support::as_time(comparison.tolerance.floor_ns)));
  }
  sentences.push_back(
      std::min(runs_a, runs_b) < 3
          ? fmt::format(
                "With {} and {} runs the noise is unknown; compare directories of five or more.",
                runs_a, runs_b)
          : fmt::format("Times are the medians of {} and {} runs, in seconds.", runs_a, runs_b));
  return sentences;
}

std::string in_markdown(std::string_view text) {
  std::string safe;
  for (const char c : text) {
    if (std::string_view("\\`*_[]<>|&~$@#!").find(c) != std::string_view::npos) safe += '\\';
    safe += c;
  }
  return safe;
}

std::string json_of(const Pair& pair, double unit) {
  const auto side = [&](const analysis::Sample& one) {
    return one.most == 0 ? "null"
                         : json_object({{"median", json_number(one.median / unit)},
                                        {"min", json_number(one.least / unit)},
                                        {"max", json_number(one.most / unit)},
                                        {"noise", json_number(one.noise / unit)}});
  };
  const bool has_both = pair.a.median > 0 && pair.b.median > 0;
  return json_object({{"a", side(pair.a)},
                      {"b", side(pair.b)},
                      {"change", pair.is_one_sided() ? "null" : json_number(pair.change() / unit)},
                      {"ratio", has_both ? json_number(pair.b.median / pair.a.median) : "null"}});
}

}  // namespace

std::string comparison_text(const Comparison& comparison, bool all) {
  constexpr std::size_t width = 56;
  Table table = table_of(comparison, all);
  std::string text = format_table(table.headings, std::move(table.lines), width);
  std::vector<Line> metadata;
  metadata.reserve(comparison.metadata.size());
  for (const auto& [key, values] : comparison.metadata)
    metadata.push_back({0, {printable(key), printable(values.first), printable(values.second)}});
  if (!metadata.empty())
    text += '\n' + format_table({{"Metadata", true}, {"A", true}, {"B", true}}, metadata, width);
  return fmt::format("{}\n{}\n", text, fmt::join(conclusions_of(comparison), "\n"));
}

std::string comparison_markdown(const Comparison& comparison, bool all) {
  std::string text;
  for (const std::string& sentence : conclusions_of(comparison))
    text += "- " + in_markdown(sentence) + '\n';
  const Table table = table_of(comparison, all);
  text += "\n|";
  for (const Heading& heading : table.headings) text += ' ' + heading.title + " |";
  text += "\n|";
  for (const Heading& heading : table.headings) text += heading.is_text ? "---|" : "--:|";
  for (const Line& line : table.lines) {
    text += "\n| ";
    for (std::size_t level = 0; level < line.indent; level += 2) text += "&emsp;";
    for (const std::string& cell : line.cells) text += in_markdown(cell) + " | ";
    text.pop_back();
  }
  if (!comparison.metadata.empty()) text += "\n\n| Metadata | A | B |\n|---|---|---|";
  for (const auto& [key, values] : comparison.metadata) {
    text +=
        fmt::format("\n| {} | {} | {} |", in_markdown(printable(key)),
                    in_markdown(printable(values.first)), in_markdown(printable(values.second)));
  }
  return text + '\n';
}

std::string comparison_json(const Comparison& comparison, bool /*all*/) {
  std::vector<std::string> paths;
  for (std::size_t path = 0; path < comparison.differences.size(); ++path) {
    const Difference& one = comparison.differences[path];
    const model::Entry& entry = comparison.paths.entries[path];
    paths.push_back(
        '\n' + json_object({{"path", json_string(analysis::path_of(comparison.paths, path))},
                            {"name", json_string(entry.name)},
                            {"parent", std::to_string(entry.parent)},
                            {"outcome",
                             json_string(outcome_names.at(static_cast<std::size_t>(one.outcome)))},
                            {"seconds", json_of(one.time, 1e9)},
                            {"gpu_seconds", json_of(one.gpu_time, 1e9)},
                            {"calls", json_of(one.calls, 1)},
                            {"bytes", json_of(one.bytes, 1)}}));
  }
  Members metadata;
  metadata.reserve(comparison.metadata.size());
  for (const auto& [key, values] : comparison.metadata)
    metadata.emplace_back(key, json_list({json_string(values.first), json_string(values.second)}));
  return json_object({{"format", json_string("sonde-diff")},
                      {"version", std::to_string(format_version)},
                      {"regression", comparison.has_regression() ? "true" : "false"},
                      {"runs", json_list({std::to_string(comparison.runs[0]),
                                          std::to_string(comparison.runs[1])})},
                      {"threshold", json_number(comparison.tolerance.share)},
                      {"floor_seconds", json_number(comparison.tolerance.floor_ns / 1e9)},
                      {"metadata", json_object(metadata)},
                      {"paths", json_list(paths)}}) +
         '\n';
}

}  // namespace sonde::output
