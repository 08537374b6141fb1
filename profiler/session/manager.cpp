#include "session/manager.hpp"

#include <fmt/core.h>

#include <utility>

#include "config/grammar.hpp"
#include "core/guest.hpp"
#include "core/process.hpp"
#include "session/environment.hpp"

namespace sonde::session {
namespace {

using config::Report;
using core::Process;

model::Profile view_for(const Report& report, const model::Profile& profile) {
  model::Profile view = analysis::filtered(profile, report.settings.filter);
  for (const auto& [key, value] : report.settings.metadata) view.metadata[key] = value;
  view.metadata["sonde.recipe"] = report.recipe->name;
  if (!report.needs_cuda() && !report.recipe->has(config::lossless)) {
    view.gpu_state = model::GpuState::not_requested;
    view.gpu_losses = {};
  }
  return view;
}

}  // namespace

sonde_status Manager::answer(sonde_status status, std::string message) {
  message_ = std::move(message);
  return status;
}

sonde_status Manager::add(std::string_view text) {
  config::Configuration extended = configuration_;
  std::vector<Destination> destinations = destinations_;
  try {
    if (config::Configuration::asks_for_help(text)) return answer(SONDE_HELP, config::help_text());
    extended.add(text);
    while (destinations.size() < extended.reports().size()) {
      destinations.emplace_back(extended.reports()[destinations.size()]);
    }
  } catch (const config::ConfigError& error) {
    return answer(SONDE_BAD_CONFIG, error.what());
  } catch (const std::system_error& error) {
    return answer(SONDE_BAD_OUTPUT, error.what());
  }
  configuration_ = std::move(extended);
  destinations_ = std::move(destinations);
  const sonde_status status = connect_sources();
  if (wants_start_) start();
  return status;
}

sonde_status Manager::connect_sources() {
  if (!destinations_.empty()) Process::follow_regions();
  for (const Report& report : configuration_.reports()) {
    if (report.needs_cuda() && !gpu_) gpu_ = open_gpu_listener();
    if (report.settings.layout.gpu_busy) gpu_->track_busy_time();
  }
  const std::string problem = gpu_ ? gpu_->problem() : "";
  if (!problem.empty()) return answer(SONDE_NO_GPU, "CUDA cannot be measured: " + problem);
  return answer(SONDE_OK, "");
}

sonde_status Manager::set_default(const std::string& recipe, const std::string& option,
                                  const std::string& value) {
  try {
    configuration_.set_default(recipe, option, value);
  } catch (const config::ConfigError& error) {
    return answer(SONDE_BAD_CONFIG, error.what());
  }
  return answer(SONDE_OK, "");
}

void Manager::start() {
  if (!std::exchange(warned_of_unused_, true)) {
    for (const std::string_view option : configuration_.unused_options()) {
      core::warn(fmt::format("option '{}' has no effect: no chosen recipe has it", option));
    }
  }
  wants_start_ = true;
  if (destinations_.empty()) return;
  if (!std::exchange(is_running_, true)) Process::get().start(recording_);
  if (gpu_) gpu_->listen(true);
  is_flush_due_ = true;
}

void Manager::stop(bool at_exit) {
  wants_start_ = false;
  if (!std::exchange(is_running_, false)) return;
  if (gpu_) gpu_->listen(false);
  Process::get().stop(recording_, at_exit);
}

void Manager::flush() {
  if (destinations_.empty()) return;
  is_flush_due_ = false;
  Process& process = Process::get();
  process.update();  // first, so that waiting for the GPU is not charged to the host
  std::optional<core::GpuFindings> gpu;
  if (gpu_) gpu = gpu_->collect();

  model::Profile profile = recording_.profile(process.paths(), core::Clock::ns_per_tick(), gpu);
  profile.metadata = process.metadata();
  profile.metadata.merge(run_metadata());
  for (std::size_t index = 0; index < destinations_.size(); ++index) {
    const Report& report = configuration_.reports()[index];
    const model::Profile view = view_for(report, profile);
    destinations_[index].write(report.recipe->writer(view, report.settings.layout), view.metadata);
  }
}

void Manager::finish(bool at_exit) {
  stop(at_exit);
  if (is_flush_due_) flush();
}

}  // namespace sonde::session
