// Calls of the parts of CUPTI that need the GPU's counters. A failure throws std::runtime_error
// with the reason, in words for the user.
#pragma once

#include <stdexcept>

#include "sources/cuda/cupti.hpp"

namespace sonde::cuda {

inline void check(CUptiResult result, const char* function) {
  if (result == CUPTI_SUCCESS) return;
  if (result == CUPTI_ERROR_INSUFFICIENT_PRIVILEGES) {
    throw std::runtime_error(
        "this user may not read the GPU's counters. Run as root or with CAP_PERFMON, or have the "
        "nvidia module loaded with NVreg_RestrictProfilingToAdminUsers=0");
  }
  const char* advice =
      result == CUPTI_ERROR_HARDWARE_BUSY
          ? "another client holds the counters. Give each rank a GPU of its own, stop other "
            "profilers, or have DCGM paused with 'dcgmi profile --pause'"
          : "this GPU or container may not give its counters, or a monitor such as DCGM may be "
            "holding them";
  throw std::runtime_error(std::string(function) + " failed (" + cupti().name_of(result) + "); " +
                           advice);
}

inline std::string lack_of(const char* function) {
  return "the CUPTI in this process, " + cupti().module.path + ", has no " + function +
         "; it takes CUDA 12.6 or later";
}

/// CUPTI's own function, even where the program's calls of it are redirected.
inline void* required(const char* function) {
  void* found = cupti().own(function);
  if (found == nullptr) throw std::runtime_error(lack_of(function));
  return found;
}

/// Each function takes a structure of its own, which comes back filled in.
template <class Parameters>
Parameters call_cupti(const char* function, Parameters parameters) {
  check(reinterpret_cast<CUptiResult (*)(Parameters*)>(required(function))(&parameters), function);
  return parameters;
}

}  // namespace sonde::cuda

#define SONDE_CUPTI(function, Parameters, ...) \
  call_cupti(#function,                        \
             Parameters{.structSize = Parameters##_STRUCT_SIZE __VA_OPT__(, ) __VA_ARGS__})
#define SONDE_CUPTI_HOST(name, ...) \
  SONDE_CUPTI(cuptiProfilerHost##name, CUpti_Profiler_Host_##name##_Params, __VA_ARGS__)
