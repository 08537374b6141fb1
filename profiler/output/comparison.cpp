#include "output/comparison.hpp"

#include "analysis/kernel_names.hpp"
#include "model/names.hpp"
#include "output/json_text.hpp"
#include "output/table.hpp"
#include "support/units.hpp"

namespace sonde::output {
namespace {

using analysis::Comparison;
using analysis::Difference;
using analysis::Outcome;
using analysis::Pair;
using model::PathId;
using support::printable;

constexpr int format_version = 1;
constexpr std::size_t kernel_width = 40;
constexpr std::array outcome_names{"same",          "unclear", "faster", "slower",
                                   "slower_within", "added",   "gone"};
constexpr std::array outcome_words{"",       "within noise", "faster", "SLOWER",
                                   "slower", "added",        "gone"};

std::vector<analysis::Placed> shown_paths(const Comparison& comparison, bool all) {
  std::vector<bool> is_shown(comparison.differences.size(), all);
  for (PathId path = comparison.paths.tree.size(); path-- > 0;) {
    const Difference& one = comparison.differences[path];
    const double longest = std::max(
        {one.time.a.median, one.time.b.median, one.gpu_time.a.median, one.gpu_time.b.median});
    if (one.outcome != Outcome::same || one.calls.change() != 0 || one.bytes.change() != 0 ||
        longest >= comparison.tolerance.floor_ns)
      is_shown[path] = true;
    if (is_shown[path]) is_shown[comparison.paths.tree.parent(path)] = true;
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
  const analysis::KernelNames kernels(comparison.paths.tree.frames(), kernel_width);
  Table table;
  for (const auto [path, depth] : shown_paths(comparison, all)) {
    const Difference& one = comparison.differences[path];
    const model::Frame frame = comparison.paths.tree[path];
    std::vector<std::string> cells{path == 0 ? "(whole run)" : printable(frame.name)};
    if (frame.kind == model::FrameKind::kernel) cells[0] = "|- " + printable(kernels.fitted(frame));
    append_times(one.time, cells);
    const double noise = std::hypot(one.time.a.noise, one.time.b.noise);
    cells.push_back(noise > 0 ? fmt::format("{:.6f}", noise / 1e9) : "");
    append_times(one.gpu_time, cells);
    cells.insert(cells.end(), {changed(one.calls), changed(one.bytes),
                               model::names::of(outcome_words, one.outcome)});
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

bool is_clear(const analysis::FunctionDifference& one) {
  return one.outcome != Outcome::same && one.outcome != Outcome::unclear;
}

/// The functions that clearly changed, and the others that have 1% of either side's samples.
Table functions_of(const Comparison& comparison, bool all) {
  constexpr std::array words{"", "within noise", "faster", "slower", "", "added", "gone"};
  Table table{{{"Function", true},
               {"A"},
               {"B"},
               {"B/A"},
               {"Change"},
               {"Noise"},
               {"Samples"},
               {"Outcome", true}},
              {}};
  double all_a = 0;
  double all_b = 0;
  for (const auto& one : comparison.functions) {
    all_a += one.time.a.median;
    all_b += one.time.b.median;
  }
  for (const auto& one : comparison.functions) {
    const bool is_large = 100 * one.time.a.median > all_a || 100 * one.time.b.median > all_b;
    if (!all && !is_large && !is_clear(one)) continue;
    std::vector<std::string> cells{printable(one.name)};
    append_times(one.time, cells);
    cells.insert(cells.end(),
                 {with_decimals(std::hypot(one.time.a.noise, one.time.b.noise) / 1e9, 6),
                  fmt::format("{:.0f} -> {:.0f}", one.samples.a.median, one.samples.b.median),
                  model::names::of(words, one.outcome)});
    table.lines.push_back({0, std::move(cells)});
  }
  return table;
}

/// Of the whole run, and of the paths where they changed by more than the threshold.
Table other_metrics_of(const Comparison& comparison, bool all) {
  Table table{{{"Path", true}, {"Metric", true}, {"A"}, {"B"}, {"B/A"}}, {}};
  comparison.other_metrics.for_each([&](PathId path, const auto& differences) {
    for (const auto& [id, pair] : differences) {
      const bool has_changed =
          std::abs(pair.change()) > comparison.tolerance.share * std::abs(pair.a.median);
      if (!all && !has_changed && path != model::root_path) continue;
      const model::Metric& metric = comparison.paths.metrics[id];
      const auto cell = [&](const analysis::Sample& one) {
        return one.is_unavailable ? "n/a"
                                  : with_decimals(one.median / metric.scale(), metric.decimals);
      };
      const bool has_both = pair.a.median > 0 && pair.b.median > 0;
      table.lines.push_back({0,
                             {printable(analysis::path_name(comparison.paths.tree, path)),
                              printable(metric.title), cell(pair.a), cell(pair.b),
                              has_both ? with_decimals(pair.b.median / pair.a.median, 3) : ""}});
    }
  });
  return table;
}

/// The paths, and the functions, other metrics and metadata if there is anything to say of them.
std::vector<Table> tables_of(const Comparison& comparison, bool all) {
  Table metadata{{{"Metadata", true}, {"A", true}, {"B", true}}, {}};
  for (const auto& [key, values] : comparison.metadata)
    metadata.lines.push_back(
        {0, {printable(key), printable(values.first), printable(values.second)}});
  std::vector<Table> tables{table_of(comparison, all), functions_of(comparison, all),
                            other_metrics_of(comparison, all), metadata};
  std::erase_if(tables, [](const Table& table) { return table.lines.empty(); });
  return tables;
}

std::string conclusion_of_samples(const Comparison& comparison) {
  const auto most = std::ranges::find_if(comparison.functions, is_clear);
  if (most == comparison.functions.end())
    return "No sampled function changed by more than the threshold and the noise of sampling.";
  return fmt::format("Of the sampled functions, {} changed most: {} against {}.",
                     printable(most->name), support::as_time(most->time.b.median),
                     support::as_time(most->time.a.median));
}

std::vector<std::string> conclusions_of(const Comparison& comparison) {
  const auto [runs_a, runs_b] = comparison.runs;
  std::vector<std::string> sentences;
  for (PathId path = 0; path < comparison.differences.size(); ++path) {
    const Difference& one = comparison.differences[path];
    if (one.outcome != Outcome::slower) continue;
    const Pair& pair = one.is_on_gpu ? one.gpu_time : one.time;
    sentences.push_back(
        fmt::format("Regression: {} takes {:.0f}% longer{}, {} against {}.",
                    printable(analysis::path_name(comparison.paths.tree, path)),
                    100 * pair.change() / pair.a.median, one.is_on_gpu ? " on the GPU" : "",
                    support::as_time(pair.b.median), support::as_time(pair.a.median)));
  }
  if (sentences.empty()) {
    sentences.push_back(fmt::format("No regression above {:g}% and {}.",
                                    100 * comparison.tolerance.share,
                                    support::as_time(comparison.tolerance.floor_ns)));
  }
  if (!comparison.functions.empty()) sentences.push_back(conclusion_of_samples(comparison));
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
    return one.most == 0 && one.least == 0
               ? "null"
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

std::string json_of_functions(const Comparison& comparison) {
  std::vector<std::string> functions;
  functions.reserve(comparison.functions.size());
  for (const auto& one : comparison.functions) {
    functions.push_back(
        '\n' + json_object({{"name", json_string(one.name)},
                            {"outcome", json_string(model::names::of(outcome_names, one.outcome))},
                            {"seconds", json_of(one.time, 1e9)},
                            {"samples", json_of(one.samples, 1)}}));
  }
  return json_list(functions);
}

}  // namespace

std::string comparison_text(const Comparison& comparison, bool all) {
  constexpr std::size_t width = 56;
  std::string text;
  for (const auto& [headings, lines] : tables_of(comparison, all)) {
    TextTable table(headings, width);
    for (const Line& line : lines) table.add(line);
    text += table.text() + '\n';
  }
  return fmt::format("{}{}\n", text, fmt::join(conclusions_of(comparison), "\n"));
}

std::string comparison_markdown(const Comparison& comparison, bool all) {
  std::string text;
  for (const std::string& sentence : conclusions_of(comparison))
    text += "- " + in_markdown(sentence) + '\n';
  for (const auto& [headings, lines] : tables_of(comparison, all)) {
    text += "\n|";
    for (const Heading& heading : headings) text += ' ' + heading.title + " |";
    text += "\n|";
    for (const Heading& heading : headings) text += heading.is_text ? "---|" : "--:|";
    for (const Line& line : lines) {
      text += "\n| ";
      for (std::size_t level = 0; level < line.indent; level += 2) text += "&emsp;";
      for (const std::string& cell : line.cells) text += in_markdown(cell) + " | ";
      text.pop_back();
    }
    text += '\n';
  }
  return text;
}

std::string comparison_json(const Comparison& comparison, bool /*all*/) {
  std::vector<std::string> paths;
  for (PathId path = 0; path < comparison.differences.size(); ++path) {
    const Difference& one = comparison.differences[path];
    const model::Frame frame = comparison.paths.tree[path];
    Members members{{"path", json_string(analysis::path_name(comparison.paths.tree, path))},
                    {"name", json_string(frame.name)},
                    {"parent", std::to_string(comparison.paths.tree.parent(path))},
                    {"outcome", json_string(model::names::of(outcome_names, one.outcome))},
                    {"seconds", json_of(one.time, 1e9)},
                    {"gpu_seconds", json_of(one.gpu_time, 1e9)},
                    {"calls", json_of(one.calls, 1)},
                    {"bytes", json_of(one.bytes, 1)}};
    if (!frame.detail.empty()) members.emplace_back("label", json_string(frame.detail));
    Members others;
    for (const auto& [metric, pair] : comparison.other_metrics.get(path))
      others.emplace_back(comparison.paths.metrics[metric].name, json_of(pair, 1));
    if (!others.empty()) members.emplace_back("metrics", json_object(others));
    paths.push_back('\n' + json_object(members));
  }
  Members metadata;
  metadata.reserve(comparison.metadata.size());
  for (const auto& [key, values] : comparison.metadata)
    metadata.emplace_back(key, json_list({json_string(values.first), json_string(values.second)}));
  Members file{
      {"format", json_string("sonde-diff")},
      {"version", std::to_string(format_version)},
      {"regression", comparison.has_regression() ? "true" : "false"},
      {"runs", json_list({std::to_string(comparison.runs[0]), std::to_string(comparison.runs[1])})},
      {"threshold", json_number(comparison.tolerance.share)},
      {"floor_seconds", json_number(comparison.tolerance.floor_ns / 1e9)},
      {"metadata", json_object(metadata)},
      {"paths", json_list(paths)}};
  if (!comparison.functions.empty()) file.emplace_back("functions", json_of_functions(comparison));
  return json_object(file) + '\n';
}

}  // namespace sonde::output
