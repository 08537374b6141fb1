// Explains why nothing can be measured. Only starting CUDA would tell for sure whether there is a
// GPU, and when to start CUDA is the program's choice, so this file looks for signs.
#include <glob.h>

#include <cstdlib>

#include "sources/cuda/source.hpp"

namespace sonde::cuda {
namespace {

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

}  // namespace

std::string absence_of_devices(bool has_run) {
  const bool is_absent = !source->has_seen_context &&
                         (devices_are_hidden() || (has_run && device_files_are_missing()));
  return is_absent ? "no GPU was found (the CUDA driver sees no device)" : "";
}

model::SourceStatus explain_failure_to_start(CUptiResult result) {
  using model::SourceStatus;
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

}  // namespace sonde::cuda
