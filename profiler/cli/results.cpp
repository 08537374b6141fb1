#include "cli/results.hpp"

#include <fmt/format.h>

#include <utility>

#include "model/names.hpp"
#include "output/csv.hpp"
#include "output/table.hpp"
#include "support/numbers.hpp"

namespace sonde::cli {
namespace {

using input::Result;
using support::printable;
using Facts = std::vector<std::pair<std::string, std::string>>;

constexpr int csv_version = 1;

/// What was run, then its parameters, and then where and with what.
Facts facts_of(const Result& result) {
  model::Metadata rest = result.setup;
  Facts facts;
  for (const char* key : {"app", "backend", "variant", "device"})
    facts.emplace_back(key, rest.extract(key).mapped());
  for (const auto* part : {&result.parameters, &std::as_const(rest), &result.occasion})
    facts.insert(facts.end(), part->begin(), part->end());
  return facts;
}

std::string rate_of(const Result& result) {
  return fmt::format("{:.4g} {}{}", result.rate, result.rate_unit,
                     result.is_valid ? "" : " (INVALID)");
}

std::string listing(const Facts& facts) {
  std::size_t width = 0;
  for (const auto& fact : facts) width = std::max(width, printable(fact.first).size());
  std::string text;
  for (const auto& [key, value] : facts)
    text += fmt::format("{:<{}}  {}\n", printable(key), width, printable(value));
  return text;
}

std::string report_of_one(const Result& result) {
  std::string seconds = fmt::format("{:.6g}", result.seconds);
  if (result.runs > 1) {
    seconds += fmt::format(", the median of {} runs from {:.6g} to {:.6g}", result.runs,
                           result.seconds_min, result.seconds_max);
  }
  Facts outcome{
      {"rate", rate_of(result)}, {"seconds", seconds}, {"verification", result.verification}};
  for (const auto& [name, value] : result.figures)
    outcome.emplace_back(name, fmt::format("{:.6g}", value));
  return listing(facts_of(result)) + '\n' + listing(outcome);
}

}  // namespace

std::string results_report(std::span<const Result> results, std::span<const std::string> files) {
  if (results.size() == 1) return report_of_one(results[0]);
  std::vector<model::Metadata> rows;
  std::vector<std::string> keys;
  std::set<std::string> seen;
  for (const Result& result : results) {
    model::Metadata& row = rows.emplace_back();
    for (const auto& [key, value] : facts_of(result)) {
      row[key] = value;
      if (seen.insert(key).second) keys.push_back(key);
    }
  }
  Facts shared;
  std::vector<std::string> columns;
  for (const std::string& key : keys) {
    const std::string first = rows[0][key];
    if (std::ranges::all_of(rows, [&](model::Metadata& row) { return row[key] == first; })) {
      shared.emplace_back(key, first);
    } else if (key != "command" && key != "date") {  // nearly any two runs differ in these
      columns.push_back(key);
    }
  }

  std::vector<output::Heading> headings{{"file", true}};
  for (const std::string& key : columns) headings.push_back({printable(key), true});
  headings.insert(headings.end(), {{"seconds"}, {"rate"}, {"verification", true}});
  output::TextTable table(headings, 60);
  for (std::size_t index = 0; index < results.size(); ++index) {
    const Result& result = results[index];
    output::Line line{0, {printable(files[index])}};
    for (const std::string& key : columns) line.cells.push_back(printable(rows[index][key]));
    line.cells.insert(line.cells.end(),
                      {fmt::format("{:.6f}", result.seconds), printable(rate_of(result)),
                       printable(result.verification)});
    table.add(line);
  }
  return listing(shared) + (shared.empty() ? "" : "\n") + table.text();
}

std::string result_as_csv(const Result& result) {
  std::vector<std::string> titles;
  std::vector<std::string> cells;
  const auto add = [&](const std::string& title, const auto& value) {
    const std::string text = printable(fmt::to_string(value));
    titles.push_back(output::csv_cell(printable(title)));
    cells.push_back(support::number_in<double>(text) ? text : output::csv_cell(text));
  };
  for (const auto& [key, value] : facts_of(result)) add(key, value);
  add("runs", result.runs);
  add("seconds", result.seconds);
  add("seconds_min", result.seconds_min);
  add("seconds_max", result.seconds_max);
  add("rate", result.rate);
  add("rate_unit", result.rate_unit);
  add("verification", result.verification);
  for (const auto& [name, value] : result.figures) add("figures." + name, value);
  add(model::names::version_key, csv_version);
  return fmt::format("{}\n{}\n", fmt::join(titles, ","), fmt::join(cells, ","));
}

}  // namespace sonde::cli
