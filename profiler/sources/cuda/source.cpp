// The CUDA source's entry points: it subscribes to CUPTI, and serves as a vendor of sources/gpu.
#include <cstdlib>

#include "sources/cuda/calls.hpp"
#include "sources/cuda/sharing.hpp"
#include "sources/cuda/subscription.hpp"
#include "sources/gpu/collector.hpp"

namespace sonde::cuda {
namespace {

namespace feature = model::feature;

/// Returns why the source cannot work, if it cannot.
model::SourceStatus subscribe() {
  if (driver_library() == nullptr)
    return {model::SourceStatus::absent, "no GPU was found (there is no NVIDIA driver)"};
  if (const CUptiResult result = subscription::begin(on_callback); result != CUPTI_SUCCESS)
    return explain_failure_to_start(result);
  if (const CUptiResult result = start_activity_records(); result != CUPTI_SUCCESS) {
    subscription::cancel();
    return explain_failure_to_start(result);
  }
  follow_calls();
  sharing::begin();
  return {};
}

void listening_begins() {
  if (core::recorder().wants(feature::gpu_counters))
    core::recorder().announce(feature::gpu_counters, range_profiler::problem());
}

void add_omissions(model::Omissions& omissions) {
  add_managed_memory(omissions);
  constexpr const char* other_libraries =
      "Other libraries of CUPTI that the program loaded, and cannot use while Sonde measures CUDA";
  if (const std::size_t copies = cupti().later_copies(); copies > 0)
    omissions[other_libraries] = static_cast<double>(copies);
}

gpu::Vendor start() {
  if (source == nullptr) source = new Source;
  const model::SourceStatus failure = subscribe();
  std::atexit(drain_at_exit);
  return {"CUPTI",           failure,          absence_of_devices, listening_begins,
          use_small_buffers, drain_for_report, add_omissions};
}

}  // namespace

extern "C" [[gnu::visibility("default")]] core::Collector* sonde_open_collector(
    int /*kept_stderr*/) {
  static const auto& vendor = *new auto(start());
  return gpu::open_collector(vendor, source->attribution);
}

/// The driver calls this as it starts, if CUDA_INJECTION64_PATH names this library.
extern "C" [[gnu::visibility("default")]] int InitializeInjection() {
  core::recorder().gpu().driver_starts();
  return 1;
}

}  // namespace sonde::cuda
