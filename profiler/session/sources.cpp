#include "session/sources.hpp"

#include <dlfcn.h>

#include <utility>

#include "session/polling.hpp"
#include "session/run.hpp"
#include "support/loader.hpp"
#include "symbols/modules.hpp"

namespace sonde::session {
namespace {

namespace feature = model::feature;
namespace fs = std::filesystem;
using core::active;
using core::Collector;
using core::Process;
using model::SourceStatus;

constexpr double long_visit_ns = 50'000;

/// Whether the report shows or stores the names of kernels, and so wants their Kokkos labels.
bool names_kernels(const config::Report& report) {
  return (report.needs() & feature::gpu) != 0 &&
         (report.settings.options.by.kernels ||
          report.recipe->has(config::lossless | config::timeline | config::has_roofline));
}

/// Kokkos loads the tool that a variable names. Before version 3.7 the variable was another, and
/// later versions complain of that one. An old Kokkos may wait for each kernel once it has a tool,
/// which is too high a price for labels alone.
void offer_kokkos_tool(bool is_only_for_labels) {
  const bool is_old =
      support::find_symbol(RTLD_DEFAULT, "_ZN6Kokkos10initializeENS_13InitArgumentsE") != nullptr &&
      support::find_symbol(RTLD_DEFAULT, "_ZN6Kokkos10initializeERKNS_22InitializationSettingsE") ==
          nullptr;
  if (is_old && is_only_for_labels) return;
  for (const char* variable : {"KOKKOS_TOOLS_LIBS", "KOKKOS_PROFILE_LIBRARY"}) {
    if (std::getenv(variable) != nullptr && !names_library(variable, "kokkos"))
      return Process::get().announce("kokkos", fmt::format("{} names another tool", variable));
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

std::unique_ptr<Collector> open_now(const model::Source& source) try {
  if (const char* reason = why_unbuilt(source.name)) throw std::runtime_error(reason);
  auto* const open = load<core::OpenCollector>(source.library, "sonde_open_collector");
  return std::unique_ptr<Collector>(open(source.name, core::streams::kept_stderr()));
} catch (const std::runtime_error& error) {
  return std::make_unique<core::Unavailable>(source.name,
                                             SourceStatus{SourceStatus::failed, error.what()});
}

/// A program that links CUPTI may begin to use it before CUDA starts, and Sonde must come first.
bool is_cupti_loaded() {
  return std::ranges::any_of(symbols::loaded_modules(), [](const symbols::Module& module) {
    return module.name().starts_with("libcupti");
  });
}

/// Remembers its request until the GPU's driver starts.
class Deferred final : public Collector {
 public:
  struct All {
    std::recursive_mutex mutex;  ///< guards all of them, between managers and the driver's thread
    std::set<Deferred*> waiting;
    bool has_driver_started = false;
  };
  static All& all() {
    static auto* const one = new All;
    return *one;
  }

  explicit Deferred(const model::Source& source) : source_(source) { all().waiting.insert(this); }
  Deferred(const Deferred&) = delete;
  ~Deferred() override {
    const std::scoped_lock lock(all().mutex);
    all().waiting.erase(this);
  }

  void start(const core::Request& request) override {
    const std::scoped_lock lock(all().mutex);
    real_->start(request_.emplace(request));
  }
  void stop() override {
    const std::scoped_lock lock(all().mutex);
    request_.reset();
    real_->stop();
  }
  void catch_up(core::Moment moment) override {
    const std::scoped_lock lock(all().mutex);
    real_->catch_up(moment);
  }
  void collect(core::ProfileBuilder& builder, core::Moment moment) override {
    const std::scoped_lock lock(all().mutex);
    real_->collect(builder, moment);
  }

  void connect() {
    real_ = open_now(source_);
    if (request_) real_->start(*request_);
  }

 private:
  const model::Source& source_;
  std::optional<core::Request> request_;  ///< while it is started
  std::unique_ptr<Collector> real_ = std::make_unique<core::Unavailable>(
      source_.name, SourceStatus{SourceStatus::absent, "the program did not start it"});
};

}  // namespace

fs::path library_path(std::string_view name) {
  static const auto* const directory = [] {
    Dl_info own{};
    ::dladdr(reinterpret_cast<void*>(&library_path), &own);
    std::error_code unknown;
    return new fs::path(fs::canonical(own.dli_fname, unknown).parent_path());
  }();
  return *directory / fmt::format("libsonde-{}.so", name);
}

void* load_symbol(std::string_view name, const char* symbol) {
  constexpr std::uint64_t least_memory = 64U << 20U;  // a few times what the largest takes
  if (support::memory_left_under_limits() < least_memory)
    throw std::runtime_error(fmt::format("there is not enough memory to load libsonde-{}", name));
  void* library = ::dlopen(library_path(name).c_str(), RTLD_NOW | RTLD_LOCAL);
  void* entry = library != nullptr ? ::dlsym(library, symbol) : nullptr;
  if (entry != nullptr) return entry;
  throw std::runtime_error(fmt::format("libsonde-{} could not be loaded ({})", name, ::dlerror()));
}

const char* why_unbuilt(std::string_view source) {
  if (constexpr bool has_cuda = SONDE_WITH_CUDA;
      !has_cuda && (source == "cuda" || source == "nvtx"))
    return "this build of Sonde has no CUDA support (build it with '. setup-env.sh cuda')";
  if (constexpr bool has_mpi = SONDE_WITH_MPI; !has_mpi && source == "mpi")
    return "this build of Sonde has no MPI support (build it with '. setup-env.sh mpi')";
  return nullptr;
}

bool names_library(const char* variable, std::string_view name) {
  const char* value = std::getenv(variable);
  std::error_code missing;
  return value != nullptr && fs::equivalent(value, library_path(name), missing);
}

std::unique_ptr<Collector> open_collector(const model::Source& source) {
  if (source.name != model::gpu_source || why_unbuilt(source.name) != nullptr)
    return open_now(source);
  const std::scoped_lock lock(Deferred::all().mutex);
  if (Deferred::all().has_driver_started ||
      !names_library(std::string(source.variable).c_str(), source.library) || is_cupti_loaded())
    return open_now(source);
  return std::make_unique<Deferred>(source);
}

void gpu_driver_starts() {
  const std::scoped_lock lock(Deferred::all().mutex);
  if (std::exchange(Deferred::all().has_driver_started, true)) return;
  for (Deferred* collector : Deferred::all().waiting) collector->connect();
}

model::Features Sources::connect(const config::Configuration& configuration) {
  model::Features needs = configuration.needs();
  for (const model::Source* source : metrics::sources_in(needs)) {
    if (source->has_collector && !collectors_.contains(source->name))
      collectors_.emplace(source->name, open_collector(*source));
  }
  for (const metrics::Meter& meter : metrics::meters()) Process::get().metric(meter.metric);
  Polling::get().start(needs);
  if ((needs & feature::gpu) != 0)
    active.long_visit.set(static_cast<core::Ticks>(long_visit_ns / core::Clock::ns_per_tick()));
  if ((needs & feature::kokkos) != 0 || std::ranges::any_of(configuration.reports(), names_kernels))
    offer_kokkos_tool((needs & feature::kokkos) == 0);
  if ((needs & feature::nvtx) != 0 && !connect_nvtx()) needs &= ~feature::nvtx;
  if ((needs & feature::host_memory) != 0) core::host_memory::watch();
  for (const config::Report& report : configuration.reports()) {
    const config::Settings& settings = report.settings;
    const auto has = [&](model::Features all) { return (report.needs() & all) == all; };
    request_.needs_gpu_busy |= settings.options.metrics.names.contains("gpu_busy") ||
                               report.recipe->has(config::has_roofline);
    request_.traces_gpu |= has(feature::gpu | feature::events);
    request_.has_interim_profiles |= settings.interval_ns > 0;
    if (has(feature::gpu_counters)) active.counted_launches.raise_to(settings.counted_launches);
    if (has(feature::gpu_metrics))
      active.counter_interval_ns.raise_to(settings.counter_interval_ns);
    if (has(feature::loop_blocks)) shorten_blocks_to(settings.options.loops);
    if (has(feature::samples)) {
      request_.sample_frequency = std::max(request_.sample_frequency, settings.sample_frequency);
      request_.with_callers |= settings.options.by.call_paths;
      request_.by_wall_clock |= settings.samples_wall_clock;
      request_.traces_samples |= has(feature::events);
    }
  }
  return needs;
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
