#include "session/sources.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include "core/guest.hpp"
#include "core/host_memory.hpp"
#include "core/process.hpp"
#include "metrics/meters.hpp"
#include "session/collectors.hpp"
#include "session/environment.hpp"
#include "session/libraries.hpp"
#include "session/polling.hpp"

namespace sonde::session {
namespace {

namespace feature = model::feature;
using core::active;
using core::Process;

constexpr double long_visit_ns = 50'000;

/// Kokkos loads the tool that a variable names. Before version 3.7 the variable was another, and
/// later versions complain of that one.
void offer_kokkos_tool() {
  const bool is_old =
      ::dlsym(RTLD_DEFAULT, "_ZN6Kokkos10initializeENS_13InitArgumentsE") != nullptr &&
      ::dlsym(RTLD_DEFAULT, "_ZN6Kokkos10initializeERKNS_22InitializationSettingsE") == nullptr;
  for (const char* variable : {"KOKKOS_TOOLS_LIBS", "KOKKOS_PROFILE_LIBRARY"}) {
    if (std::getenv(variable) != nullptr && !names_library(variable, "kokkos")) {
      return Process::get().announce("kokkos", fmt::format("{} names another tool", variable));
    }
  }
  const char* variable = is_old ? "KOKKOS_PROFILE_LIBRARY" : "KOKKOS_TOOLS_LIBS";
  offer_variable(variable, library_path("kokkos").c_str());
}

bool connect_nvtx() try {
  if (active.nvtx_push.get() != nullptr) return true;
  if (const char* reason = why_unbuilt("nvtx")) throw std::runtime_error(reason);
  // Under `sonde run` the ranges would only come back as regions.
  if (names_library("NVTX_INJECTION64_PATH", "nvtx")) return false;
  active.nvtx_pop.set(load<void()>("nvtx", "sonde_nvtx_pop"));
  active.nvtx_push.set(load<void(const char*)>("nvtx", "sonde_nvtx_push"));
  return true;
} catch (const std::runtime_error& error) {
  core::warn(fmt::format("no region is passed to NVTX: {}", error.what()));
  return false;
}

void shorten_blocks_to(const output::LoopOptions& loops) {
  if (loops.block_iterations > 0) {
    active.block_iterations.set(std::min(active.block_iterations.get(), loops.block_iterations));
  } else {
    const double ticks = static_cast<double>(loops.block_ns) / core::Clock::ns_per_tick();
    active.block_ticks.set(std::min(active.block_ticks.get(), static_cast<core::Ticks>(ticks)));
  }
}

void watch_host_memory() try {
  if (!core::host_memory::watch()) throw std::runtime_error("/proc/self/statm cannot be read");
} catch (const std::runtime_error& error) {
  Process::get().announce("host_memory", error.what());
}

}  // namespace

model::Features Sources::connect(const config::Configuration& configuration) {
  model::Features needs = configuration.needs();
  for (const model::Source* source : metrics::sources_in(needs)) {
    if (source->has_collector && !collectors_.contains(source->name))
      collectors_.emplace(source->name, open_collector(*source));
  }
  for (const metrics::Meter& meter : metrics::meters()) Process::get().metric(meter.metric);
  polling::start(needs);
  if ((needs & feature::gpu) != 0)
    active.long_visit.set(static_cast<core::Ticks>(long_visit_ns / core::Clock::ns_per_tick()));
  if ((needs & feature::kokkos) != 0) offer_kokkos_tool();
  if ((needs & feature::nvtx) != 0 && !connect_nvtx()) needs &= ~feature::nvtx;
  if ((needs & feature::host_memory) != 0) watch_host_memory();
  for (const config::Report& report : configuration.reports()) {
    const config::Settings& settings = report.settings;
    const auto has = [&](model::Features all) { return (report.needs() & all) == all; };
    request_.needs_gpu_busy |= settings.options.metrics.names.contains("gpu_busy") ||
                               report.recipe->has(config::has_roofline);
    request_.traces_gpu |= has(feature::gpu | feature::events);
    request_.has_interim_profiles |= settings.interval_ns > 0;
    if (has(feature::gpu_counters)) active.counted_launches.raise_to(settings.counted_launches);
    if (has(feature::loop_blocks)) shorten_blocks_to(settings.options.loops);
    if (has(feature::samples)) {
      request_.sample_frequency = std::max(request_.sample_frequency, settings.sample_frequency);
      request_.with_callers |= settings.options.by.call_paths;
    }
  }
  return needs;
}

std::string Sources::gpu_problem() const {
  const auto gpu = collectors_.find(model::gpu_source);
  return gpu != collectors_.end() ? gpu->second->problem() : "";
}

void Sources::start() {
  for (const auto& [name, collector] : collectors_) collector->start(request_);
}

void Sources::stop() {
  for (const auto& [name, collector] : collectors_) collector->stop();
}

void Sources::catch_up(core::Moment moment) {
  for (const auto& [name, collector] : collectors_) collector->catch_up(moment);
}

void Sources::collect(core::ProfileBuilder& builder, core::Moment moment,
                      model::Features required) {
  for (const auto& [name, collector] : collectors_) collector->collect(builder, moment);
  auto problems = Process::get().announcements();
  for (const model::Source* source : metrics::sources_in(required)) {
    if (!source->silence.empty() && !problems.contains(source->name)) {
      const char* unbuilt = why_unbuilt(source->name);
      problems[source->name] =
          unbuilt != nullptr
              ? unbuilt
              : fmt::format(fmt::runtime(source->silence), library_path(source->library).string());
    }
    if (problems[source->name].empty()) continue;
    model::SourceStatus& status = builder.profile.caveats[source->name];
    status.state = model::SourceStatus::failed;
    status.reason = problems[source->name];
  }
}

}  // namespace sonde::session
