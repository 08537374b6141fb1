// sonde diff: compares two profiles or results, or two directories of repeated runs.
#include "analysis/functions.hpp"
#include "analysis/kernel_names.hpp"
#include "cli/files.hpp"
#include "input/file.hpp"
#include "model/sample_clock.hpp"
#include "output/comparison.hpp"

namespace sonde::cli {
namespace {

namespace fs = std::filesystem;

/// One side of the comparison, with an entry for each run.
struct Runs {
  std::vector<model::Summary> labelled;
  std::vector<model::Summary> unlabelled;  ///< with kernels by their full names alone
  bool has_labels = true;                  ///< each run has a labelled kernel
  std::vector<analysis::FunctionSamples> functions;
  std::optional<input::Result> result;  ///< the first, if the runs are results of a miniapp
};

/// A median is taken over the runs of a side, so they must be repeats of the `first` one.
void require_repeat(const Runs& runs, const fs::path& first, const input::Saved& saved,
                    const fs::path& file) {
  if (runs.result.has_value() == saved.results.empty()) {
    refuse("of '{}' and '{}', one is a profile and one a miniapp's result; keep them apart",
           first.string(), file.string());
  }
  if (!runs.result) return;
  const std::string unlike =
      input::differences(runs.result->identity(), saved.results[0].identity());
  if (!unlike.empty()) {
    refuse("'{}' and '{}' are not repeats of one run ({}); keep them in different directories",
           first.string(), file.string(), unlike);
  }
}

void check_comparable(const Runs& before, const Runs& after, bool must_judge) {
  if (before.result.has_value() != after.result.has_value())
    refuse("a miniapp's result cannot be compared with a profile, which also times the set-up");
  if (!before.result || !after.result) return;
  const std::string unlike = input::differences(before.result->problem(), after.result->problem());
  if (unlike.empty()) return;
  if (must_judge || before.result->setup.at("app") != after.result->setup.at("app"))
    refuse("A and B are different problems ({}), so there is nothing to judge", unlike);
  core::warn(fmt::format(
      "A and B are different problems ({}); compare their rates, not their times.", unlike));
}

Runs runs_at(const fs::path& place, bool must_judge) {
  std::set<fs::path> files;
  if (fs::is_directory(place)) {
    for (const fs::path& file : fs::directory_iterator(place)) {
      const std::string extension = file.extension();
      const bool is_profile =
          extension == ".json" || extension == ".cali" || extension == ".csv" || extension == ".gz";
      if (is_profile && !file.filename().string().starts_with('.')) files.insert(file);
    }
    if (files.empty()) refuse("there is no .json, .cali, .csv or .gz file in '{}'", place.c_str());
  } else {
    files.insert(place);
  }
  Runs runs;
  std::set<std::string> told;  // repeated runs have the same notes
  for (const fs::path& file : files) {
    input::Saved saved = input::load(file);
    if (file != *files.begin()) {
      require_repeat(runs, *files.begin(), saved, file);
    } else if (!saved.results.empty()) {
      runs.result = saved.results[0];
    }
    if (must_judge && !std::ranges::all_of(saved.results, &input::Result::is_valid))
      refuse("'{}' failed its verification, so its time cannot be judged", file.string());
    if (saved.table && saved.is_of_averages) {
      static_cast<input::Import&>(saved) = input::reading(
          file, [&] { return input::import(*saved.table, input::OverRanks::slowest); });
    }
    if (must_judge && !saved.has_times)
      refuse("'{}' has no time, so there is nothing to judge", file.string());
    for (const auto& note :
         reading_notes(saved, "Not compared", titles_of(saved, saved.unplaced))) {
      if (told.insert(note).second) core::warn(fmt::format("{}: {}", file.string(), note));
    }
    for (model::Profile& rank : saved.profiles)
      rank = analysis::with_labels_of_rows(std::move(rank));
    model::Summary summary = analysis::summary_of(saved.profiles);
    runs.has_labels = runs.has_labels && analysis::has_kernel_labels(summary.tree);
    if (analysis::has_kernel_labels(summary.tree)) {
      runs.labelled.push_back(std::move(summary));
      for (model::Profile& rank : saved.profiles)
        rank = analysis::without_kernel_labels(std::move(rank));
      summary = analysis::summary_of(saved.profiles);
    }
    runs.unlabelled.push_back(std::move(summary));
    runs.functions.push_back(analysis::samples_by_function(saved.profiles));
  }
  return runs;
}

}  // namespace

int diff(const Arguments& given) {
  analysis::Tolerance tolerance{
      parsed("--fail-above", given.fail_above.value_or("10%"), config::to_share),
      parsed("--floor", given.floor.value_or("0.01"), [](const std::string& value) {
        return value == "0" ? 0.0 : static_cast<double>(config::to_nanoseconds(value));
      })};
  const auto write = parsed("--format", given.format.value_or("text"), [](const std::string& name) {
    if (name == "text") return output::comparison_text;
    if (name == "markdown") return output::comparison_markdown;
    if (name == "json") return output::comparison_json;
    refuse("expected text, markdown or json, not '{}'", name);
  });
  const bool must_judge = given.fail_above.has_value();
  const Runs before = runs_at(given.operands[0], must_judge);
  const Runs after = runs_at(given.operands[1], must_judge);
  check_comparable(before, after, must_judge);
  // The floor is for the many short paths of a profile. A whole run on a GPU may be below it.
  if (before.result && !given.floor) tolerance.floor_ns = 0;
  // An older file and a table file know a Kokkos kernel only by its full name.
  const auto compared = before.has_labels && after.has_labels ? &Runs::labelled : &Runs::unlabelled;
  analysis::Comparison comparison =
      analysis::compare(before.*compared, after.*compared, tolerance, given.metrics);
  comparison.functions = analysis::compare_functions(before.functions, after.functions, tolerance);
  using model::sample_clock::of;
  if (!comparison.functions.empty() && of(before.unlabelled[0]) != of(after.unlabelled[0])) {
    comparison.functions.clear();
    core::warn("Not compared: the sampled functions, since sample.clock differs.");
  }
  if (!comparison.one_sided.empty())
    core::warn(fmt::format("Not compared: {}.", fmt::join(comparison.one_sided, ", ")));
  for (const std::string& name : given.metrics.names) {
    if (!comparison.paths.metrics.find(name)) refuse("--metrics: there is no metric '{}'", name);
  }
  if (must_judge && comparison.shares_no_path())
    refuse("A and B have no region in common, so there is nothing to judge");
  print(write(comparison, given.shows_all));
  return must_judge && comparison.has_regression() ? 1 : 0;
}

}  // namespace sonde::cli
