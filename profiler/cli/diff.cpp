// sonde diff: compares two profiles, or two directories of repeated runs.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "cli/arguments.hpp"
#include "cli/commands.hpp"
#include "cli/errors.hpp"
#include "cli/replay.hpp"
#include "cli/writing.hpp"
#include "config/values.hpp"
#include "core/guest.hpp"
#include "input/file.hpp"
#include "input/saved.hpp"
#include "output/comparison.hpp"

namespace sonde::cli {
namespace {

namespace fs = std::filesystem;

const Syntax syntax{
    "diff",
    "[OPTION...] A B",
    "Compares B with A, path by path. Each is a profile, or a directory of repeated runs: its\n"
    ".json, .cali, .csv and .gz files.",
    {{"fail-above", 0, "PERCENT",
      "exit 1 if a path is slower by more, and clear of the noise; marks use 10% without it"},
     {"floor", 0, "SECONDS", "smaller changes do not count (default 0.01)"},
     {"format", 'f', "FORMAT", "text (the default), markdown or json"},
     {"all", 'a', nullptr, "also list the paths that are short and unchanged"}},
    "  sonde diff before.json after.json\n"
    "  sonde diff --fail-above 10% --format markdown baseline/ candidate/\n"};

std::vector<model::Sheet> runs_at(const fs::path& place, bool must_judge) {
  std::set<fs::path> files;
  if (fs::is_directory(place)) {
    for (const fs::path& file : fs::directory_iterator(place)) {
      const std::string extension = file.extension();
      const bool is_profile =
          extension == ".json" || extension == ".cali" || extension == ".csv" || extension == ".gz";
      if (is_profile && !file.filename().string().starts_with('.')) files.insert(file);
    }
    if (files.empty())
      throw BadInput(
          fmt::format("there is no .json, .cali, .csv or .gz file in '{}'", place.string()));
  } else {
    files.insert(place);
  }
  std::vector<model::Sheet> runs;
  runs.reserve(files.size());
  std::set<std::string> told;  // repeated runs have the same notes
  for (const fs::path& file : files) {
    input::Saved saved = input::load(file);
    if (saved.table && saved.is_of_averages) {
      static_cast<input::Import&>(saved) = input::reading(
          file, [&] { return input::import(*saved.table, input::OverRanks::slowest); });
    }
    if (must_judge && !saved.has_times)
      throw BadInput(fmt::format("'{}' has no time, so there is nothing to judge", file.string()));
    std::vector<std::string> notes = reading_notes(saved);
    if (const auto names = left_behind(saved); !names.empty())
      notes.push_back(fmt::format("Not compared: {}.", fmt::join(names, ", ")));
    for (const std::string& note : notes) {
      if (told.insert(note).second) core::warn(fmt::format("{}: {}", file.string(), note));
    }
    runs.push_back(analysis::summary_of(saved.profiles));
  }
  return runs;
}

}  // namespace

int diff(std::span<char*> words) {
  const Arguments arguments(syntax, words);
  const auto places = arguments.operands(2, 2);
  const analysis::Tolerance tolerance{
      arguments.parsed("fail-above", "10%", config::to_share),
      arguments.parsed("floor", "0.01", [](const std::string& value) {
        return value == "0" ? 0.0 : static_cast<double>(config::to_nanoseconds(value));
      })};
  const auto write = arguments.parsed("format", "text", [](const std::string& name) {
    if (name == "text") return output::comparison_text;
    if (name == "markdown") return output::comparison_markdown;
    if (name == "json") return output::comparison_json;
    throw BadInput(fmt::format("expected text, markdown or json, not '{}'", name));
  });
  const bool must_judge = arguments.has("fail-above");
  const std::vector<model::Sheet> before = runs_at(places[0], must_judge);
  const analysis::Comparison comparison =
      analysis::compare(before, runs_at(places[1], must_judge), tolerance);
  if (must_judge && comparison.shares_no_path())
    throw BadInput("A and B have no region in common, so there is nothing to judge");
  print(write(comparison, arguments.has("all")));
  return must_judge && comparison.has_regression() ? 1 : 0;
}

}  // namespace sonde::cli
