#include "cli/replay.hpp"

#include <fmt/core.h>

#include "cli/errors.hpp"
#include "metrics/meters.hpp"
#include "model/names.hpp"
#include "session/ceilings.hpp"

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

/// What a run did not measure must not read as zero.
void mark_missing(model::Features missing, model::Caveats& caveats) {
  for (const model::Source* source : metrics::sources_in(missing & ~feature::gpu)) {
    if (!source->failure.empty() && !caveats.has_failed(source->name))
      caveats[source->name].reason = "the saved profile has none";
  }
}

}  // namespace

config::Configuration configure(const std::string& text) {
  if (config::Configuration::asks_for_help(text)) throw Help(config::help_text());
  config::Configuration configuration;
  configuration.add(text);
  return configuration;
}

bool has_gpu_times(const input::Saved& saved) {
  return std::ranges::any_of(saved.profiles, &model::Caveats::has_gpu_times, &Profile::caveats);
}

bool has_samples(const input::Saved& saved) { return any_has(saved, "samples"); }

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

void show_added_metrics(const input::Saved& saved, config::Report& report) {
  for (const Profile& profile : saved.profiles) {
    for (const model::MetricId id : profile.measured()) {
      if (!id.is_builtin() && profile.metrics[id].shown == model::Shown::by_default)
        report.settings.options.metrics.names.insert(profile.metrics[id].name);
    }
  }
}

std::vector<std::string> reading_notes(const input::Saved& saved) {
  if (!saved.table) return {};
  std::vector<std::string> notes = saved.table->notes;
  notes.insert(notes.end(), saved.notes.begin(), saved.notes.end());
  return notes;
}

std::vector<std::string> titles_of(const input::Saved& saved,
                                   const std::vector<std::size_t>& metrics) {
  std::vector<std::string> names;
  if (!saved.table) return names;
  for (const std::size_t metric : metrics) names.push_back(saved.table->metrics[metric].title);
  for (const auto& [name, channel] : saved.table->channels) names.push_back("the " + name);
  return names;
}

void store_notes(const std::vector<std::string>& notes, input::Saved& saved) {
  for (const std::string& note : notes) {
    std::string& all = saved.profiles[0].metadata[model::names::notes_key];
    all += (all.empty() ? "" : " ") + note;
  }
}

std::string replay(const config::Report& report, const input::Saved& saved) {
  if (std::holds_alternative<std::monostate>(report.recipe->writer)) {
    throw BadInput(fmt::format("{} needs a running program; a saved profile has no events",
                               report.recipe->name));
  }
  const model::Features missing = report.required() & ~measured_in(saved.profiles);
  std::vector<Profile> views;
  for (const Profile& profile : saved.profiles) {
    model::Caveats& caveats = views.emplace_back(report.view_of(profile)).caveats;
    if (report.recipe->has(config::lossless)) continue;
    mark_missing(missing, caveats);
    if (report.recipe->has(config::has_roofline)) session::add_ceilings(views.back().metadata);
    if ((report.required() & feature::gpu) != 0 && !saved.table &&
        caveats.gpu().state == model::SourceStatus::unreported) {
      caveats[model::gpu_source] = {model::SourceStatus::failed,
                                    "the run that saved this profile did not ask for it"};
    }
  }
  return report.text_of(views);
}

}  // namespace sonde::cli
