#include "cli/replay.hpp"

#include <fmt/core.h>

#include "analysis/tree.hpp"
#include "cli/errors.hpp"
#include "model/names.hpp"
#include "session/ceilings.hpp"

namespace sonde::cli {
namespace {

namespace need = model::need;
using model::Profile;
using model::Row;

/// As far as the figures tell.
model::Needs measured_in(std::span<const Profile> profiles) {
  model::Needs found = 0;
  for (const Profile& profile : profiles) {
    for (const Row& row : profile.rows) {
      found |= model::source_of(row.kind);
      if (!row.samples.empty()) found |= need::samples;
      if (row.tally(model::Tally::gpu_joules) > 0) found |= need::gpu_energy;
      if (analysis::total(row.gpu).counted > 0) found |= need::gpu_counters;
      if (!row.blocks.empty()) found |= need::loop_blocks;
      if (row.peaks[model::host_memory] > 0) found |= need::host_memory;
      if (row.peaks[model::gpu_memory] > 0) found |= need::gpu_memory;
    }
  }
  return found;
}

/// What a run did not measure must not read as zero.
void mark_missing(model::Needs missing, model::Caveats& caveats) {
  constexpr const char* why = "the saved profile has none";
  for (const model::Needs source : {need::mpi, need::openmp, need::kokkos, need::samples,
                                    need::host_memory, need::gpu_counters, need::gpu_energy}) {
    if ((missing & source) != 0) caveats.unmeasured.emplace(source, why);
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
  return std::ranges::any_of(saved.profiles, [](const Profile& one) {
    return one.caveats.gpu_state == model::GpuState::measured;
  });
}

std::string all_options(const input::Saved& saved) {
  const model::Needs measured = measured_in(saved.profiles);
  std::string options;
  for (const auto& [source, words] : {std::pair{need::cuda, ",profile.cuda"},
                                      {need::mpi, ",profile.mpi"},
                                      {need::openmp, ",profile.openmp"},
                                      {need::kokkos, ",profile.kokkos"},
                                      {need::host_memory, ",mem.highwatermark"},
                                      {need::gpu_energy, ",cuda.energy"},
                                      {need::gpu_memory, ",cuda.memory"}}) {
    if ((measured & source) != 0) options += words;
  }
  const auto any_row = [&](auto test) {
    return std::ranges::any_of(
        saved.profiles, [&](const Profile& one) { return std::ranges::any_of(one.rows, test); });
  };
  if (any_row([](const Row& row) { return row.visits > 0; })) options += ",region.count";
  const auto has_bytes = [](const auto& work) { return work.second.bytes > 0; };
  if (any_row([&](const Row& row) { return std::ranges::any_of(row.gpu, has_bytes); }))
    options += ",cuda.memcpy";
  return options;
}

std::vector<std::string> reading_notes(const input::Saved& saved) {
  if (!saved.table) return {};
  std::vector<std::string> notes = saved.table->notes;
  notes.insert(notes.end(), saved.notes.begin(), saved.notes.end());
  return notes;
}

std::vector<std::string> left_behind(const input::Saved& saved) {
  std::vector<std::string> names;
  if (!saved.table) return names;
  for (const std::size_t metric : saved.unread) names.push_back(saved.table->metrics[metric].title);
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
  const model::Needs missing = report.required() & ~measured_in(saved.profiles);
  std::vector<Profile> views;
  for (const Profile& profile : saved.profiles) {
    model::Caveats& caveats = views.emplace_back(report.view_of(profile)).caveats;
    if (report.recipe->has(config::lossless)) continue;
    mark_missing(missing, caveats);
    if (report.recipe->has(config::has_roofline)) session::add_ceilings(views.back().metadata);
    if ((report.required() & need::cuda) != 0 &&
        caveats.gpu_state == model::GpuState::not_requested && !saved.table) {
      caveats.gpu_state = model::GpuState::unavailable;
      caveats.gpu_problem = "the run that saved this profile did not ask for it";
    }
  }
  return report.text_of(views);
}

}  // namespace sonde::cli
