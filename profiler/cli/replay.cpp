// sonde report and sonde convert: both make reports of a saved profile, as the run could have.
#include <numeric>

#include "analysis/call_sites.hpp"
#include "cli/files.hpp"
#include "cli/results.hpp"
#include "metrics/meters.hpp"
#include "output/folded_stacks.hpp"
#include "output/writers.hpp"
#include "session/ceilings.hpp"
#include "session/destination.hpp"
#include "support/text.hpp"

namespace sonde::cli {
namespace {

namespace feature = model::feature;
using model::Profile;

/// As far as the figures tell.
model::Features measured_in(std::span<const Profile> profiles) {
  model::Features found = 0;
  for (const Profile& profile : profiles) {
    for (const model::PathId row : profile.tree.rows())
      found |= model::feature_of(profile.tree[row].source);
    if (analysis::has_callers(profile.tree)) found |= feature::call_sites;
    if (!profile.insides.kernels.empty()) found |= feature::gpu_samplers;
    for (const model::MetricId id : profile.measured())
      found |= metrics::feature_of(profile.metrics[id].source);
  }
  return found;
}

bool any_has(const input::Saved& saved, model::MetricId metric) {
  bool is_found = false;
  for (const Profile& profile : saved.profiles)
    profile.column(metric).for_each([&](auto /*path*/, auto value) { is_found |= value > 0; });
  return is_found;
}

bool has_gpu_times(const input::Saved& saved) {
  return std::ranges::any_of(saved.profiles, &model::Caveats::has_gpu_times, &Profile::caveats);
}

/// The options that show every row and every figure that the profiles have.
std::string all_options(const input::Saved& saved) {
  const model::Features measured = measured_in(saved.profiles);
  std::string options;
  for (const model::Source* source : metrics::sources_in(measured)) {
    if (!source->rows.empty()) options += fmt::format(",profile.{}", source->name);
  }
  for (const metrics::Meter& meter : metrics::meters()) {
    if ((measured & metrics::feature_of(meter.source.name)) != 0)
      options += fmt::format(",{}", meter.option);
  }
  if (any_has(saved, "host_peak")) options += ",mem.highwatermark";
  if (any_has(saved, "gpu_peak")) options += ",cuda.memory";
  if (any_has(saved, "visits")) options += ",region.count";
  if (any_has(saved, "gpu_bytes")) options += ",cuda.memcpy";
  return options;
}

/// Adds the metrics that are shown by default, and that all_options() does not show.
void show_added_metrics(const input::Saved& saved, config::Report& report) {
  for (const Profile& profile : saved.profiles) {
    for (const model::MetricId id : profile.measured()) {
      if (!id.is_builtin() && profile.metrics[id].shown == model::Shown::by_default)
        report.settings.options.metrics.names.insert(profile.metrics[id].name);
    }
  }
}

std::string replay(const config::Report& report, const input::Saved& saved) {
  if (std::holds_alternative<std::monostate>(report.recipe->writer) ||
      report.recipe->has(config::lists_waits))
    refuse("{} needs a running program; a saved profile has no events", report.recipe->name);
  const model::Features missing = report.required() & ~measured_in(saved.profiles);
  std::vector<Profile> views;
  for (const Profile& profile : saved.profiles) {
    model::Caveats& caveats = views.emplace_back(report.view_of(profile)).caveats;
    if (report.recipe->has(config::lossless)) continue;
    // What a run did not measure must not read as zero.
    for (const model::Source* source : metrics::sources_in(missing & ~feature::gpu)) {
      if (!source->failure.empty() && !caveats.has_failed(source->name))
        caveats[source->name].reason = "the saved profile has none";
    }
    if (report.recipe->has(config::has_roofline)) session::add_ceilings(views.back().metadata);
    if ((report.required() & feature::gpu) != 0 && !saved.table &&
        caveats.gpu().state == model::SourceStatus::unreported) {
      caveats[model::gpu_source] = {model::SourceStatus::failed,
                                    "the run that saved this profile did not ask for it"};
    }
  }
  return report.text_of(views);
}

void deliver(config::Report report, const std::string& content, const model::Metadata& metadata,
             std::span<const std::string> inputs) {
  if (report.settings.output == "stderr" && !report.settings.metadata.contains("opts:output"))
    report.settings.output = "stdout";
  const session::Destination destination(report);
  destination.check();
  for (const std::string& input : inputs) protect(input, destination.path(metadata));
  destination.put(content, metadata);
}

/// Whether a table file is best shown with its own columns, and not as a profile.
bool is_shown_as_it_is(const input::Saved& saved) {
  return saved.table &&
         (saved.is_of_averages || (!saved.has_times && !titles_of(saved, saved.unread).empty()));
}

/// The report for which no recipe was named, with all that a table file holds.
std::string everything(config::Report report, const input::Saved& saved,
                       std::span<const std::string> files) {
  if (!saved.results.empty() && !report.settings.options.instead_of_text)
    return results_report(saved.results, files);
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
  if (!has_recipe) return is_shown_as_it_is(saved) ? saved.table->notes : reading_notes(saved);
  return reading_notes(saved, "Without a recipe, 'sonde report' also shows",
                       titles_of(saved, saved.unread));
}

/// The notes that the file came with, and then the notes on reading it.
std::string note_lines(const model::Metadata& metadata, std::vector<std::string> notes) {
  if (metadata.contains(model::names::notes_key))
    notes.insert(notes.begin(), metadata.at(model::names::notes_key));
  std::string text;
  for (const std::string& note : notes) text += "Note: " + support::printable(note) + '\n';
  return text;
}

void warn_of_losses(const std::vector<std::string>& names) {
  if (!names.empty())
    core::warn(fmt::format("that format has no place for: {}", fmt::join(names, ", ")));
}

/// A stack has one figure: the metric that was asked for, or else samples, or else time.
std::string as_folded_stacks(const input::Saved& saved, const model::MetricNames& asked) {
  if (asked.all || asked.names.size() > 1) refuse("--metrics: folded stacks have only one metric");
  const std::string name = !asked.names.empty()        ? *asked.names.begin()
                           : any_has(saved, "samples") ? "samples"
                                                       : "time";
  for (const Profile& profile : saved.profiles) {
    const auto metric = profile.metrics.find(name);
    if (metric && profile.metrics[*metric].combine != model::Combine::sum)
      refuse("--metrics: '{}' does not add up along a stack", name);
  }
  std::string text = output::folded_stacks(saved.profiles, name);
  if (text.empty()) refuse("the profile has no {}, so there are no stacks to write", name);
  return text;
}

std::string converted(input::Saved saved, const std::string& format,
                      const model::MetricNames& metrics) {
  if (!saved.results.empty()) {
    const input::Result& result = saved.results[0];
    if (format == "csv") return result_as_csv(result);
    // Spot has no record for the whole run, and Thicket takes a run's figures from its metadata.
    saved.profiles[0].metadata.insert(
        {{"rate", fmt::to_string(result.rate)}, {"rate_unit", result.rate_unit}});
  }
  const bool is_spot_already = format == "spot" && saved.is_of_averages;
  const auto encoding = config::encoding_named(is_spot_already ? "cali" : format);
  if (saved.table && encoding) {
    for (const std::string& note : saved.table->notes) core::warn(note);
    if (encoding != output::Encoding::cali) {
      input::make_titles_plain(saved.table->metrics);
      warn_of_losses(titles_of(saved, {}));
    }
    return output::encode(*saved.table, *encoding);
  }
  const std::vector<std::string> notes = reading_notes(saved);
  for (const std::string& note : notes) core::warn(note);
  if (format == "folded") return as_folded_stacks(saved, metrics);
  store_notes(notes, saved);
  warn_of_losses(titles_of(saved, saved.unplaced));
  if (format == "sonde-profile") return output::sonde_profile.write(saved.profiles, {});

  const bool has_gpu = has_gpu_times(saved);
  const bool has_samples = any_has(saved, "samples");
  const std::string recipe =
      format == "spot" ? (has_gpu ? "spot,cuda.gputime" : "spot")
                       : fmt::format("{},time.inclusive,output.format={}",
                                     has_gpu ? "cuda-activity-profile" : "runtime-profile", format);
  if (format == "spot" && has_samples) warn_of_losses({"the functions of the samples"});
  config::Report report =
      configure(recipe + all_options(saved) + (has_samples ? ",sampling" : "")).reports()[0];
  show_added_metrics(saved, report);
  report.settings.options.metrics.all = metrics.all;
  report.settings.options.metrics.names.insert(metrics.names.begin(), metrics.names.end());
  report.settings.metadata.clear();
  // The samples keep their call paths, and the rows of calls are not split by theirs.
  report.settings.options.by.call_paths = true;
  for (Profile& profile : saved.profiles)
    profile = analysis::with_callers(std::move(profile), analysis::Callers::none);
  return replay(report, saved);
}

}  // namespace

int report(const Arguments& given) {
  config::Configuration configuration = configure(given.config);
  if (given.operands.empty()) refuse("too few arguments: name the profile to print");
  input::Saved saved = input::load_ranks(given.operands);
  if (saved.table) input::make_titles_plain(saved.table->metrics);
  const auto unused = configuration.unused_options();
  const bool has_recipe = !configuration.reports().empty();
  if (!has_recipe) {
    std::string recipes =
        has_gpu_times(saved) ? ",cuda-activity-report,show_kernels" : ",runtime-report";
    if (any_has(saved, "samples")) recipes += ",sample-report";
    configuration = configure(given.config + recipes + all_options(saved));
  }
  for (const std::string_view option : configuration.unused_options()) {
    if (unused.contains(option)) core::warn(config::Configuration::warning_about(option));
  }

  const model::Metadata& metadata = saved.profiles[0].metadata;
  const std::vector<std::string> notes = notes_of(saved, has_recipe);
  bool has_shown_notes = false;
  for (const config::Report& one : configuration.reports()) {
    if (saved.results.size() > 1 && (has_recipe || one.settings.options.instead_of_text))
      refuse("-P: several results make only a table of text; name one file");
    std::string content = has_recipe ? replay(one, saved) : everything(one, saved, given.operands);
    const bool is_text = one.recipe->has(config::text) && !one.settings.options.instead_of_text;
    if (is_text) content += note_lines(metadata, notes);
    has_shown_notes |= is_text;
    deliver(one, content, metadata, given.operands);
  }
  if (!has_shown_notes) std::ranges::for_each(notes, core::warn);
  return 0;
}

int convert(const Arguments& given) {
  const std::filesystem::path input = given.operands[0], output = given.operands[1];
  const std::string extension = output.extension();
  if (!given.format && extension != ".cali" && extension != ".csv" && extension != ".folded")
    refuse("the name '{}' does not tell a format; add --to, as in --to json-split", output.c_str());
  const std::string format = given.format ? *given.format : extension.substr(1);
  if (format != "sonde-profile" && format != "spot" && format != "folded" &&
      !config::encoding_named(format))
    refuse("--to: there is no format '{}'; see 'sonde convert --help'", format);
  protect(input, output);
  input::Saved saved = input::load(input);
  for (const std::string& name : given.metrics.names) {
    const auto has_it = [&](const Profile& one) { return one.metrics.find(name).has_value(); };
    if (std::ranges::none_of(saved.profiles, has_it))
      refuse("--metrics: there is no metric '{}'", name);
  }
  put(output, converted(std::move(saved), format, given.metrics));
  return 0;
}

}  // namespace sonde::cli
