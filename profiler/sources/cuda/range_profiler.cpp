// CUPTI's range profiler, for one kernel at a time.
#include <cmath>
#include <stdexcept>

#include "sources/cuda/counter_claim.hpp"
#include "sources/cuda/source.hpp"

#if __has_include(<cupti_range_profiler.h>)
#include <cupti_profiler_host.h>
#include <cupti_range_profiler.h>
#include <cupti_target.h>

namespace sonde::cuda::range_profiler {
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

#define HOST SONDE_CUPTI_HOST
#define RANGE(name, ...) \
  SONDE_CUPTI(cuptiRangeProfiler##name, CUpti_RangeProfiler_##name##_Params, __VA_ARGS__)

/// What is set up once for each GPU.
struct Setup {
  Setup(CUcontext context, std::size_t device);

  CUpti_Profiler_Host_Object* host = nullptr;
  std::vector<std::uint8_t> configuration;
  std::vector<std::uint8_t> counts;
};

// Of the launch that is being read, by the thread that holds the counters' gate.
Setup* setup = nullptr;
CUpti_RangeProfiler_Object* profiler = nullptr;

void disable_on_failure(auto work) try { work(); } catch (const std::exception&) {
  RANGE(Disable, .pRangeProfilerObject = profiler);
  throw;
}

Setup::Setup(CUcontext context, std::size_t device) {
  const std::vector<std::uint8_t> available = available_counters(context);
  const char* chip =
      SONDE_CUPTI(cuptiDeviceGetChipName, CUpti_Device_GetChipName_Params, .deviceIndex = device)
          .pChipName;
  host = HOST(Initialize, .profilerType = CUPTI_PROFILER_TYPE_RANGE_PROFILER, .pChipName = chip,
              .pCounterAvailabilityImage = available.data())
             .pHostObject;
  HOST(ConfigAddMetrics, .pHostObject = host, .ppMetricNames = metrics.data(),
       .numMetrics = metrics.size());
  configuration.resize(HOST(GetConfigImageSize, .pHostObject = host).configImageSize);
  HOST(GetConfigImage, .pHostObject = host, .configImageSize = configuration.size(),
       .pConfigImage = configuration.data());
}

}  // namespace

std::string problem() {
  constexpr const char* function = "cuptiRangeProfilerEnable";
  return cupti().find(function) == nullptr ? lack_of(function) : "";
}

void begin(CUcontext context) {
  static auto& setups = *new std::map<std::uint32_t, Setup>;
  std::uint32_t device = 0;
  cupti().GetDeviceId(context, &device);
  setup = &setups.try_emplace(device, context, device).first->second;
  profiler = RANGE(Enable, .ctx = context).pRangeProfilerObject;
  disable_on_failure([] {
    setup->counts.resize(RANGE(GetCounterDataSize, .pRangeProfilerObject = profiler,
                               .pMetricNames = metrics.data(), .numMetrics = metrics.size(),
                               .maxNumOfRanges = 1, .maxNumRangeTreeNodes = 1)
                             .counterDataSize);
    SONDE_CUPTI(cuptiRangeProfilerCounterDataImageInitialize,
                CUpti_RangeProfiler_CounterDataImage_Initialize_Params,
                .pRangeProfilerObject = profiler, .counterDataSize = setup->counts.size(),
                .pCounterData = setup->counts.data());
    RANGE(SetConfig, .pRangeProfilerObject = profiler, .configSize = setup->configuration.size(),
          .pConfig = setup->configuration.data(), .counterDataImageSize = setup->counts.size(),
          .pCounterDataImage = setup->counts.data(), .range = CUPTI_AutoRange,
          .replayMode = CUPTI_KernelReplay, .maxRangesPerPass = 1, .numNestingLevels = 1,
          .minNestingLevel = 1, .targetNestingLevel = 1);
    RANGE(Start, .pRangeProfilerObject = profiler);
  });
}

std::optional<gpu::KernelCounts> end() {
  disable_on_failure([] {
    RANGE(Stop, .pRangeProfilerObject = profiler);
    RANGE(DecodeData, .pRangeProfilerObject = profiler);
  });
  RANGE(Disable, .pRangeProfilerObject = profiler);
  if (RANGE(GetCounterDataInfo, .pCounterDataImage = setup->counts.data(),
            .counterDataImageSize = setup->counts.size())
          .numTotalRanges == 0) {
    return std::nullopt;
  }
  std::array<double, metrics.size()> values{};
  HOST(EvaluateToGpuValues, .pHostObject = setup->host, .pCounterDataImage = setup->counts.data(),
       .counterDataImageSize = setup->counts.size(), .ppMetricNames = metrics.data(),
       .numMetrics = metrics.size(), .pMetricValues = values.data());
  const auto [ns, read, written, fadd, fmul, ffma, dadd, dmul, dfma] = values;
  const auto whole = [](double value) -> std::uint64_t {
    return value > 0 ? std::llround(value) : 0;
  };
  return gpu::KernelCounts{whole(ns), whole(read + written), whole(fadd + fmul + 2 * ffma),
                           whole(dadd + dmul + 2 * dfma)};
}

}  // namespace sonde::cuda::range_profiler

#else

namespace sonde::cuda::range_profiler {

std::string problem() {
  return "this Sonde was built with a CUDA older than 12.6, which has no range profiler";
}
void begin(CUcontext /*context*/) { throw std::runtime_error(problem()); }
std::optional<gpu::KernelCounts> end() { return std::nullopt; }

}  // namespace sonde::cuda::range_profiler

#endif
