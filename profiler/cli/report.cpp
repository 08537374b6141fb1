// sonde report: prints a saved profile.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <numeric>

#include "cli/commands.hpp"
#include "cli/errors.hpp"
#include "cli/replay.hpp"
#include "cli/writing.hpp"
#include "core/guest.hpp"
#include "model/names.hpp"
#include "output/table_file_report.hpp"
#include "session/destination.hpp"
#include "support/text.hpp"

namespace sonde::cli {
namespace {

std::string default_recipes(const input::Saved& saved) {
  return fmt::format(",{}{}{}",
                     has_gpu_times(saved) ? "cuda-activity-report,show_kernels" : "runtime-report",
                     has_samples(saved) ? ",sample-report" : "", all_options(saved));
}

void deliver(config::Report report, const std::string& content, const input::Saved& saved,
             std::span<const std::string> inputs) {
  if (report.settings.output == "stderr" && !report.settings.metadata.contains("opts:output")) {
    report.settings.output = "stdout";
  }
  const session::Destination destination(report);
  destination.check();
  for (const std::string& input : inputs)
    protect(input, destination.path(saved.profiles[0].metadata));
  destination.put(content, saved.profiles[0].metadata);
}

/// Whether a table file is best shown with its own columns, and not as a profile.
bool is_shown_as_it_is(const input::Saved& saved) {
  return saved.table &&
         (saved.is_of_averages || (!saved.has_times && !titles_of(saved, saved.unread).empty()));
}

/// The report for which no recipe was named, with all that a table file holds.
std::string everything(config::Report report, const input::Saved& saved) {
  if (!saved.table) show_added_metrics(saved, report);
  if (!saved.table || !report.recipe->has(config::region_table)) return replay(report, saved);
  output::Options options = report.settings.options;
  std::string text;
  if (is_shown_as_it_is(saved)) {
    std::vector<std::size_t> all(saved.table->metrics.size());
    std::iota(all.begin(), all.end(), 0);
    if (!all.empty()) text = output::table_file_report(*saved.table, all, options);
  } else {
    text = replay(report, saved);
    options.layout.with_metadata = false;
    if (!saved.unread.empty()) {
      text += "\nOther figures of the file:\n" +
              output::table_file_report(*saved.table, saved.unread, options);
    }
  }
  return text + output::channels_report(*saved.table, options);
}

std::vector<std::string> notes_of(const input::Saved& saved, bool has_recipe) {
  if (!has_recipe && is_shown_as_it_is(saved)) return saved.table->notes;
  std::vector<std::string> notes = reading_notes(saved);
  if (const auto names = titles_of(saved, saved.unread); has_recipe && !names.empty()) {
    notes.push_back(
        fmt::format("Without a recipe, 'sonde report' also shows: {}.", fmt::join(names, ", ")));
  }
  return notes;
}

/// The notes that the file came with, and then the notes on reading it.
std::string note_lines(const input::Saved& saved, std::vector<std::string> notes) {
  const model::Metadata& metadata = saved.profiles[0].metadata;
  if (metadata.contains(model::names::notes_key))
    notes.insert(notes.begin(), metadata.at(model::names::notes_key));
  std::string text;
  for (const std::string& note : notes) text += "Note: " + support::printable(note) + '\n';
  return text;
}

}  // namespace

int report(const ReportOptions& options) {
  config::Configuration configuration = configure(options.config);
  if (options.files.empty()) throw BadInput("too few arguments: name the profile to print");
  input::Saved saved = input::load_ranks(options.files);
  if (saved.table) input::make_titles_plain(saved.table->metrics);
  const auto unused = configuration.unused_options();
  const bool has_recipe = !configuration.reports().empty();
  if (!has_recipe) configuration = configure(options.config + default_recipes(saved));
  for (const std::string_view option : configuration.unused_options()) {
    if (unused.contains(option)) core::warn(config::Configuration::warning_about(option));
  }

  const std::vector<std::string> notes = notes_of(saved, has_recipe);
  bool has_shown_notes = false;
  for (const config::Report& one : configuration.reports()) {
    std::string content = has_recipe ? replay(one, saved) : everything(one, saved);
    if (one.recipe->has(config::text)) {
      content += note_lines(saved, notes);
      has_shown_notes = true;
    }
    deliver(one, content, saved, options.files);
  }
  if (!has_shown_notes) {
    for (const std::string& note : notes) core::warn(note);
  }
  return 0;
}

}  // namespace sonde::cli
