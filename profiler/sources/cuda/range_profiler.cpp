#include "sources/cuda/range_profiler.hpp"

#include <stdexcept>

#include "sources/cuda/cupti.hpp"

#if __has_include(<cupti_range_profiler.h>)
#include <cupti_profiler_host.h>
#include <cupti_range_profiler.h>
#include <cupti_target.h>

namespace sonde::cuda {
namespace {

std::array metrics{"gpu__time_duration.sum",
                   "dram__bytes_read.sum",
                   "dram__bytes_write.sum",
                   "smsp__sass_thread_inst_executed_op_fadd_pred_on.sum",
                   "smsp__sass_thread_inst_executed_op_fmul_pred_on.sum",
                   "smsp__sass_thread_inst_executed_op_ffma_pred_on.sum",
                   "smsp__sass_thread_inst_executed_op_dadd_pred_on.sum",
                   "smsp__sass_thread_inst_executed_op_dmul_pred_on.sum",
                   "smsp__sass_thread_inst_executed_op_dfma_pred_on.sum"};

void check(CUptiResult result) {
  if (result == CUPTI_SUCCESS) return;
  if (result == CUPTI_ERROR_INSUFFICIENT_PRIVILEGES) {
    throw std::runtime_error(
        "this user may not read the GPU's counters. Run as root or with CAP_PERFMON, or have the "
        "nvidia module loaded with NVreg_RestrictProfilingToAdminUsers=0");
  }
  throw std::runtime_error(std::string("CUPTI's range profiler failed (") +
                           cupti().name_of(result) +
                           "); a monitor such as DCGM may be holding the counters");
}

std::string lack_of(const char* function) {
  return "the CUPTI in this process, " + cupti().module.path + ", has no " + function +
         "; cuda.counters needs the range profiler of CUDA 12.6 or later";
}

void* required(const char* function) {
  void* found = cupti().find(function);
  if (found == nullptr) throw std::runtime_error(lack_of(function));
  return found;
}

}  // namespace

// Each function takes a structure of its own, which starts with its size. This gives it back.
#define CALL(function, Parameters, ...)                                                       \
  [&] {                                                                                       \
    Parameters parameters{.structSize = Parameters##_STRUCT_SIZE __VA_OPT__(, ) __VA_ARGS__}; \
    check(reinterpret_cast<decltype(&(function))>(required(#function))(&parameters));         \
    return parameters;                                                                        \
  }()
#define HOST(name, ...) \
  CALL(cuptiProfilerHost##name, CUpti_Profiler_Host_##name##_Params, __VA_ARGS__)
#define RANGE(name, ...) \
  CALL(cuptiRangeProfiler##name, CUpti_RangeProfiler_##name##_Params, __VA_ARGS__)

std::string RangeProfiler::problem() {
  constexpr const char* function = "cuptiRangeProfilerEnable";
  return cupti().find(function) == nullptr ? lack_of(function) : "";
}

RangeProfiler::RangeProfiler(CUcontext context, CUdevice device) {
  CALL(cuptiProfilerInitialize, CUpti_Profiler_Initialize_Params);
  const char* chip = CALL(cuptiDeviceGetChipName, CUpti_Device_GetChipName_Params,
                          .deviceIndex = static_cast<std::size_t>(device))
                         .pChipName;
  std::vector<std::uint8_t> available;
  for (int round = 0; round < 2; ++round) {  // for the size, and for the content
    available.resize(CALL(cuptiProfilerGetCounterAvailability,
                          CUpti_Profiler_GetCounterAvailability_Params, .ctx = context,
                          .counterAvailabilityImageSize = available.size(),
                          .pCounterAvailabilityImage = available.data())
                         .counterAvailabilityImageSize);
  }
  host_ = HOST(Initialize, .profilerType = CUPTI_PROFILER_TYPE_RANGE_PROFILER, .pChipName = chip,
               .pCounterAvailabilityImage = available.data())
              .pHostObject;
  HOST(ConfigAddMetrics, .pHostObject = host_, .ppMetricNames = metrics.data(),
       .numMetrics = metrics.size());
  configuration_.resize(HOST(GetConfigImageSize, .pHostObject = host_).configImageSize);
  HOST(GetConfigImage, .pHostObject = host_, .configImageSize = configuration_.size(),
       .pConfigImage = configuration_.data());
}

void RangeProfiler::begin(CUcontext context) {
  profiler_ = RANGE(Enable, .ctx = context).pRangeProfilerObject;
  try {
    counts_.resize(RANGE(GetCounterDataSize, .pRangeProfilerObject = profiler_,
                         .pMetricNames = metrics.data(), .numMetrics = metrics.size(),
                         .maxNumOfRanges = 1, .maxNumRangeTreeNodes = 1)
                       .counterDataSize);
    CALL(cuptiRangeProfilerCounterDataImageInitialize,
         CUpti_RangeProfiler_CounterDataImage_Initialize_Params, .pRangeProfilerObject = profiler_,
         .counterDataSize = counts_.size(), .pCounterData = counts_.data());
    RANGE(SetConfig, .pRangeProfilerObject = profiler_, .configSize = configuration_.size(),
          .pConfig = configuration_.data(), .counterDataImageSize = counts_.size(),
          .pCounterDataImage = counts_.data(), .range = CUPTI_AutoRange,
          .replayMode = CUPTI_KernelReplay, .maxRangesPerPass = 1, .numNestingLevels = 1,
          .minNestingLevel = 1, .targetNestingLevel = 1);
    RANGE(Start, .pRangeProfilerObject = profiler_);
  } catch (const std::exception&) {
    RANGE(Disable, .pRangeProfilerObject = profiler_);
    throw;
  }
}

std::optional<KernelCounts> RangeProfiler::end() {
  try {
    RANGE(Stop, .pRangeProfilerObject = profiler_);
    RANGE(DecodeData, .pRangeProfilerObject = profiler_);
  } catch (const std::exception&) {
    RANGE(Disable, .pRangeProfilerObject = profiler_);
    throw;
  }
  RANGE(Disable, .pRangeProfilerObject = profiler_);
  if (RANGE(GetCounterDataInfo, .pCounterDataImage = counts_.data(),
            .counterDataImageSize = counts_.size())
          .numTotalRanges == 0) {
    return std::nullopt;
  }
  std::array<double, metrics.size()> values{};
  HOST(EvaluateToGpuValues, .pHostObject = host_, .pCounterDataImage = counts_.data(),
       .counterDataImageSize = counts_.size(), .ppMetricNames = metrics.data(),
       .numMetrics = metrics.size(), .pMetricValues = values.data());
  const auto [ns, read, written, fadd, fmul, ffma, dadd, dmul, dfma] = values;
  return KernelCounts{ns, read + written, fadd + fmul + 2 * ffma, dadd + dmul + 2 * dfma};
}

}  // namespace sonde::cuda

#else

namespace sonde::cuda {

std::string RangeProfiler::problem() {
  return "this Sonde was built with a CUDA older than 12.6, which has no range profiler";
}
RangeProfiler::RangeProfiler(CUcontext /*context*/, CUdevice /*device*/) {
  throw std::runtime_error(problem());
}
void RangeProfiler::begin(CUcontext /*context*/) {}
std::optional<KernelCounts> RangeProfiler::end() { return std::nullopt; }

}  // namespace sonde::cuda

#endif
