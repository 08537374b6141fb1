#include "session/sources.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include "core/guest.hpp"
#include "core/host_memory.hpp"
#include "core/process.hpp"
#include "core/streams.hpp"
#include "session/environment.hpp"
#include "session/gpu.hpp"
#include "session/libraries.hpp"

namespace sonde::session {
namespace {

namespace need = model::need;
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
      return Process::get().announce(need::kokkos, fmt::format("{} names another tool", variable));
    }
  }
  const char* variable = is_old ? "KOKKOS_PROFILE_LIBRARY" : "KOKKOS_TOOLS_LIBS";
  offer_variable(variable, library_path("kokkos").c_str());
}

bool connect_nvtx() try {
  if (active.nvtx_push.get() != nullptr) return true;
  if (constexpr bool has_cuda = SONDE_WITH_CUDA; !has_cuda) {
    throw std::runtime_error("this build of Sonde has no CUDA support");
  }
  // Under `sonde run` the ranges would only come back as regions.
  if (names_library("NVTX_INJECTION64_PATH", "nvtx")) return false;
  active.nvtx_pop.set(load<void()>("nvtx", "sonde_nvtx_pop"));
  active.nvtx_push.set(load<void(const char*)>("nvtx", "sonde_nvtx_push"));
  return true;
} catch (const std::runtime_error& error) {
  core::warn(fmt::format("no region is passed to NVTX: {}", error.what()));
  return false;
}

void shorten_blocks_to(const output::LoopLayout& loops) {
  if (loops.block_iterations > 0) {
    active.block_iterations.set(std::min(active.block_iterations.get(), loops.block_iterations));
  } else {
    const double ticks = static_cast<double>(loops.block_ns) / core::Clock::ns_per_tick();
    active.block_ticks.set(std::min(active.block_ticks.get(), static_cast<core::Ticks>(ticks)));
  }
}

std::unique_ptr<core::SampleListener> open_sampler() try {
  const auto open = load<core::SampleListener*(int)>("sampler", "sonde_open_sample_listener");
  return std::unique_ptr<core::SampleListener>(open(core::streams::kept_stderr()));
} catch (const std::runtime_error& error) {
  Process::get().announce(need::samples, error.what());
  return nullptr;
}

void watch_host_memory() try {
  if (!core::host_memory::watch()) throw std::runtime_error("/proc/self/statm cannot be read");
} catch (const std::runtime_error& error) {
  Process::get().announce(need::host_memory, error.what());
}

std::string why_silent(model::Needs source) {
  if (source == need::kokkos) {
    return "Kokkos did not load Sonde's tool. It must be initialised after the profiler is "
           "configured, and a "
           "static one before version 3.7 needs KOKKOS_PROFILE_LIBRARY=" +
           library_path("kokkos").string();
  }
  if (source == need::openmp) {
    return "no parallel region reached Sonde. A program that has any needs 'sonde run', or to link "
           "sonde-openmp";
  }
  if (constexpr bool has_mpi = SONDE_WITH_MPI; !has_mpi) {
    return "this build of Sonde has no MPI support (build it with '. setup-env.sh mpi')";
  }
  return "no MPI call reached Sonde. A program that makes any needs 'sonde run', or to link "
         "sonde-mpi before MPI";
}

}  // namespace

model::Needs Sources::connect(const config::Configuration& configuration) {
  model::Needs needs = configuration.needs();
  if ((needs & need::cuda) != 0 && !gpu_) gpu_ = open_gpu_listener();
  if (gpu_)
    active.long_visit.set(static_cast<core::Ticks>(long_visit_ns / core::Clock::ns_per_tick()));
  if ((needs & need::samples) != 0 && !sampler_) sampler_ = open_sampler();
  if ((needs & need::kokkos) != 0) offer_kokkos_tool();
  if ((needs & need::nvtx) != 0 && !connect_nvtx()) needs &= ~need::nvtx;
  if ((needs & need::host_memory) != 0) watch_host_memory();
  for (const config::Report& report : configuration.reports()) {
    const config::Settings& settings = report.settings;
    const auto has = [&](model::Needs all) { return (report.needs() & all) == all; };
    if (gpu_ && (settings.layout.gpu_busy || report.recipe->has(config::has_roofline)))
      gpu_->track_busy_time();
    if (has(need::cuda | need::events)) gpu_->trace();
    if (gpu_ && settings.interval_ns > 0) gpu_->hurry();
    if (has(need::gpu_counters)) active.counted_launches.raise_to(settings.counted_launches);
    if (has(need::loop_blocks)) shorten_blocks_to(settings.layout.loops);
    if (has(need::samples)) {
      sampling_ = {std::max(sampling_.frequency, settings.sample_frequency),
                   sampling_.with_callers || settings.layout.call_paths};
    }
  }
  return needs;
}

void Sources::listen(bool on) {
  if (gpu_) gpu_->listen(on);
  if (sampler_) sampler_->listen(on ? sampling_ : core::Sampling{});
}

std::optional<core::GpuFindings> Sources::collect_gpu(core::Moment moment) {
  return gpu_ ? std::optional(gpu_->collect(moment)) : std::nullopt;
}

core::SampleFindings Sources::collect_samples() {
  return sampler_ ? sampler_->collect() : core::SampleFindings{};
}

std::map<model::Needs, std::string> Sources::unmeasured(model::Needs needs) {
  std::map<model::Needs, std::string> problems = Process::get().announcements();
  for (const model::Needs source : {need::mpi, need::openmp, need::kokkos}) {
    if (!problems.contains(source)) problems[source] = why_silent(source);
  }
  std::erase_if(problems, [&](const auto& entry) {
    return entry.second.empty() || (entry.first & needs) == 0;
  });
  return problems;
}

}  // namespace sonde::session
