// The CUDA source's entry points: it subscribes to CUPTI, and serves as a vendor of sources/gpu.
#include <cstdlib>

#include "sources/cuda/calls.hpp"
#include "sources/cuda/sharing.hpp"
#include "sources/cuda/subscription.hpp"
#include "sources/gpu/collector.hpp"

namespace sonde::cuda {
namespace {

namespace need = model::need;

/// Returns why the source cannot work, or an empty string.
std::string subscribe() {
  if (driver_library() == nullptr) return "no GPU was found (there is no NVIDIA driver)";
  if (const CUptiResult result = subscription::begin(on_callback); result != CUPTI_SUCCESS)
    return explain_failure_to_start(result);
  if (const CUptiResult result = start_activity_records(); result != CUPTI_SUCCESS) {
    subscription::cancel();
    return explain_failure_to_start(result);
  }
  follow_calls();
  sharing::begin();
  return "";
}

void listening_begins() {
  if (core::recorder().wants(need::gpu_energy)) source->must_describe_devices = true;
  if (core::recorder().wants(need::gpu_counters))
    core::recorder().announce(need::gpu_counters, range_profiler::problem());
}

void add_omissions(gpu::Omissions& omissions) {
  add_managed_memory(omissions);
  constexpr const char* other_libraries =
      "Other libraries of CUPTI that the program loaded, and cannot use while Sonde measures CUDA";
  if (const std::size_t copies = cupti().later_copies(); copies > 0)
    omissions[other_libraries] = static_cast<double>(copies);
}

gpu::Vendor start() {
  if (source == nullptr) source = new Source;
  const std::string failure = subscribe();
  std::atexit(drain_at_exit);
  return {need::cuda,       "CUPTI",           failure,          absence_of_devices,
          listening_begins, use_small_buffers, drain_for_report, add_omissions};
}

}  // namespace

extern "C" [[gnu::visibility("default")]] gpu::Collector* sonde_open_gpu_listener() {
  static const auto& vendor = *new auto(start());
  return gpu::open_collector(vendor, source->attribution);
}

/// The driver calls this as it starts, if CUDA_INJECTION64_PATH names this library.
extern "C" [[gnu::visibility("default")]] int InitializeInjection() {
  core::recorder().gpu().driver_starts();
  return 1;
}

}  // namespace sonde::cuda
