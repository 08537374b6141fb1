// The CUDA source's entry points: it subscribes to CUPTI, and serves as a vendor of sources/gpu.
#include "sources/cuda/source.hpp"

#include <glob.h>

#include <cstdlib>

#include "sources/cuda/sharing.hpp"

namespace sonde::cuda {
namespace {

namespace feature = model::feature;
using model::SourceStatus;

bool devices_are_hidden() {
  const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
  if (visible == nullptr) return false;
  const std::string_view first(visible);  // the list ends at the first entry that is not valid
  return first.find_first_of("0123456789") != 0 && !first.starts_with("GPU-") &&
         !first.starts_with("MIG-");
}

/// The files can appear as late as the first use of CUDA.
bool device_files_are_missing() {
  glob_t found{};
  const int result = ::glob("/dev/{nvidia[0-9]*,dxg,nvgpu}", GLOB_BRACE, nullptr, &found);
  ::globfree(&found);
  return result == GLOB_NOMATCH;
}

/// Only starting CUDA would tell for sure whether there is a GPU, and when to start CUDA is the
/// program's choice, so this function looks for signs. See gpu::Vendor::absence.
std::string absence_of_devices(bool has_run) {
  const bool is_absent = !source->has_seen_context &&
                         (devices_are_hidden() || (has_run && device_files_are_missing()));
  return is_absent ? "no GPU was found (the CUDA driver sees no device)" : "";
}

SourceStatus explain_failure_to_start(CUptiResult result) {
  if (result == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED) {
    return {SourceStatus::failed,
            "another tool (such as ncu, nsys or compute-sanitizer), or the program itself, was "
            "using CUPTI before Sonde"};
  }
  if (std::string absence = absence_of_devices(true); !absence.empty())
    return {SourceStatus::absent, absence};
  return {SourceStatus::failed,
          std::string("CUPTI did not start (") + cupti().name_of(result) + ")"};
}

/// Returns why the source cannot work, if it cannot.
SourceStatus subscribe() {
  if (driver_library() == nullptr)
    return {SourceStatus::absent, "no GPU was found (there is no NVIDIA driver)"};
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

void drain_for_report(bool is_final) {
  if (is_final) samplers::rest();
  is_final ? drain(Flush::everything) : drain(Flush::finished, std::nullopt);
}

gpu::Vendor start() {
  if (source == nullptr) source = new Source;
  const SourceStatus failure = subscribe();
  std::atexit(drain_at_exit);
  return {"CUPTI",           failure,          absence_of_devices, listening_begins,
          use_small_buffers, drain_for_report, add_omissions,      samplers::add_to};
}

}  // namespace

extern "C" [[gnu::visibility("default")]] core::Collector* sonde_open_collector(
    std::string_view /*source*/, int /*kept_stderr*/) {
  static const auto& vendor = *new auto(start());
  return gpu::open_collector(vendor, source->attribution);
}

/// The driver calls this as it starts, if CUDA_INJECTION64_PATH names this library.
extern "C" [[gnu::visibility("default")]] int InitializeInjection() {
  core::recorder().gpu().driver_starts();
  return 1;
}

}  // namespace sonde::cuda
