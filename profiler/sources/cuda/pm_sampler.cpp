#include "sources/cuda/pm_sampler.hpp"

#include "sources/cuda/driver.hpp"
#include "sources/cuda/profiler_api.hpp"

namespace sonde::cuda {

model::inside::Device facts_of(unsigned device) {
  const auto get = [&](CUdevice_attribute name) -> double {
    return attribute_of(static_cast<CUdevice>(device), name);
  };
  const double count = get(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
  const double bytes = 2 * get(CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE) *
                       get(CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH) / 8;
  return {count, get(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR) / 32,
          get(CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO),
          bytes / std::max(count * get(CU_DEVICE_ATTRIBUTE_CLOCK_RATE), 1.0)};
}

}  // namespace sonde::cuda

#if __has_include(<cupti_pmsampling.h>)
#include <cupti_pmsampling.h>
#include <cupti_profiler_host.h>
#include <cupti_profiler_target.h>
#include <cupti_target.h>

#include <atomic>
#include <cmath>
#include <condition_variable>
#include <mutex>
#include <span>

#include "support/quiet_thread.hpp"

#define HOST SONDE_CUPTI_HOST
#define PM(name, ...) \
  SONDE_CUPTI(cuptiPmSampling##name, CUpti_PmSampling_##name##_Params, __VA_ARGS__)

namespace sonde::cuda {
namespace {

using namespace model::inside;

constexpr std::uint32_t readings_in_burst = 200;
constexpr std::uint32_t readings_in_image = 256;  // each takes 100 kB
constexpr std::size_t hardware_buffer_bytes = 32U
                                              << 20U;  // several bursts, for a thread that is late

struct Wanted {
  Counter counter;
  std::string_view metric;  ///< a chip may have it with a prefix, or with `_realtime` after it
  enum Unit : std::uint8_t { plain, mean, percent, most_percent, of_cycle, of_warps } unit;
  double scale = 1;  ///< for `of_cycle`, the inverse of a multiprocessor's peak in a cycle
};

/// The most needed first. All fit into one pass on Hopper.
constexpr auto wanted = std::to_array<Wanted>({
    {cycles, "gpc__cycles_elapsed", Wanted::mean},
    {dram_read_bytes, "dram__bytes_read", Wanted::plain},
    {dram_written_bytes, "dram__bytes_write", Wanted::plain},
    {dram_ns, "dram__read_throughput", Wanted::percent},
    {dram_ns, "dram__write_throughput", Wanted::percent},
    {sm_ns, "sm__cycles_active", Wanted::of_cycle},
    {issue_ns, "sm__inst_executed", Wanted::of_cycle, 1.0 / 4},
    {load_store_ns, "l1tex__data_pipe_lsu_wavefronts", Wanted::of_cycle},
    {shared_ns, "l1tex__data_pipe_lsu_wavefronts_mem_shared", Wanted::of_cycle},
    {l2_ns, "lts__throughput", Wanted::percent},
    {l2_bytes, "lts__t_sectors", Wanted::plain, 32},
    {l2_sectors_ns, "lts__t_sectors", Wanted::percent},
    {l2_hottest_ns, "lts__t_sectors", Wanted::most_percent},
    {warps_ns, "sm__warps_active", Wanted::of_warps},
    {fp64_ns, "sm__pipe_fp64_cycles_active", Wanted::percent},
    {fp32_ns, "sm__inst_executed_pipe_fma", Wanted::percent},
    {tensor_ns, "sm__pipe_tensor_cycles_active", Wanted::percent},
    {lanes_ns, "sm__thread_inst_executed_pred_on", Wanted::of_cycle, 1.0 / 128},
    {special_ns, "sm__inst_executed_pipe_xu", Wanted::percent},
    {integer_ns, "sm__inst_executed_pipe_alu", Wanted::percent},
    {l1_fill_bytes, "l1tex__m_xbar2l1tex_read_sectors", Wanted::plain, 32},
    {l1_requests_ns, "l1tex__m_l1tex2xbar_req_cycles_active", Wanted::percent},
    {conflicts_ns, "l1tex__data_bank_conflicts_pipe_lsu_mem_shared", Wanted::of_cycle},
});

/// The metrics that a chip can read in one pass. It takes a tenth of a second to make.
class MetricSet {
 public:
  explicit MetricSet(const char* chip) : chip_(chip) {
    restart();
    const std::vector<std::string> known = base_metrics();
    for (const Wanted& one : wanted) {
      if (std::string name = name_of(one, known); !name.empty()) chosen_.emplace_back(one, name);
    }
    if (fits()) return;
    for (const auto& candidate : std::exchange(chosen_, {})) {
      chosen_.push_back(candidate);
      if (!fits()) chosen_.pop_back();
    }
    if (chosen_.empty() || chosen_[0].first.counter != cycles || !fits())
      throw std::runtime_error("the counters of a " + chip_ + " cannot be sampled");
  }

  Counters evaluate(std::span<const std::uint8_t> image, std::size_t index, double ns,
                    const Device& device) {
    std::vector<double> values(names.size());
    HOST(EvaluateToGpuValues, .pHostObject = host_, .pCounterDataImage = image.data(),
         .counterDataImageSize = image.size(), .rangeIndex = index, .ppMetricNames = names.data(),
         .numMetrics = names.size(), .pMetricValues = values.data());
    const double ns_per_count = ns / std::max(values[0], 1.0) / device.multiprocessors;
    const std::array factors{1.0,      1.0,          ns / 100,
                             ns / 100, ns_per_count, ns_per_count / device.warps};
    Counters counters;
    counters.fill(std::nan(""));
    for (std::size_t at = 0; at < values.size(); ++at) {
      const Wanted& one = chosen_[at].first;
      double& sum = counters[one.counter];
      sum = (std::isnan(sum) ? 0 : sum) + values[at] * one.scale * factors.at(one.unit);
    }
    return counters;
  }

  std::vector<const char*> names;
  std::vector<std::uint8_t> configuration;

 private:
  void restart() {
    if (host_ != nullptr) HOST(Deinitialize, .pHostObject = host_);
    host_ = HOST(Initialize, .profilerType = CUPTI_PROFILER_TYPE_PM_SAMPLING,
                 .pChipName = chip_.c_str())
                .pHostObject;
  }

  [[nodiscard]] std::vector<std::string> base_metrics() const {
    std::vector<std::string> all;
    for (const auto type : {CUPTI_METRIC_TYPE_COUNTER, CUPTI_METRIC_TYPE_THROUGHPUT}) {
      const auto found = HOST(GetBaseMetrics, .pHostObject = host_, .metricType = type);
      all.insert(all.end(), found.ppMetricNames, found.ppMetricNames + found.numMetrics);
    }
    return all;
  }

  /// The forms with a prefix are those that NVIDIA has arranged to share a pass.
  static std::string name_of(const Wanted& one, const std::vector<std::string>& known) {
    constexpr std::array endings{
        ".sum", ".avg", ".avg.pct_of_peak_sustained_elapsed", ".max.pct_of_peak_sustained_elapsed",
        ".sum", ".sum"};
    const std::string plain(one.metric);
    for (const std::string& form :
         {'.' + plain + "_realtime", '.' + plain, plain + "_realtime", plain}) {
      const auto found = std::ranges::find_if(known, [&](const std::string& name) {
        return form[0] == '.' ? name.ends_with(form) : name == form;
      });
      if (found != known.end()) return *found + endings.at(one.unit);
    }
    return "";
  }

  bool fits() try {
    restart();
    names.clear();
    for (const auto& [one, name] : chosen_) names.push_back(name.c_str());
    HOST(ConfigAddMetrics, .pHostObject = host_, .ppMetricNames = names.data(),
         .numMetrics = names.size());
    configuration.resize(HOST(GetConfigImageSize, .pHostObject = host_).configImageSize);
    HOST(GetConfigImage, .pHostObject = host_, .configImageSize = configuration.size(),
         .pConfigImage = configuration.data());
    return HOST(GetNumOfPasses, .configImageSize = configuration.size(),
                .pConfigImage = configuration.data())
               .numOfPasses == 1;
  } catch (const std::runtime_error&) {
    return false;
  }

  std::string chip_;
  CUpti_Profiler_Host_Object* host_ = nullptr;
  std::vector<std::pair<Wanted, std::string>> chosen_;
};

MetricSet& metrics_of(unsigned device) {
  static auto& sets = *new std::map<std::string, MetricSet>;
  SONDE_CUPTI(cuptiProfilerInitialize, CUpti_Profiler_Initialize_Params);
  const char* chip =
      SONDE_CUPTI(cuptiDeviceGetChipName, CUpti_Device_GetChipName_Params, .deviceIndex = device)
          .pChipName;
  return sets.try_emplace(chip, chip).first->second;
}

}  // namespace

struct PmSampler::Session {
  void configure() {
    const auto set = [&](CUpti_PmSampling_TriggerMode trigger, std::uint64_t interval) {
      PM(SetConfig, .pPmSamplingObject = sampler, .configSize = metrics.configuration.size(),
         .pConfig = metrics.configuration.data(), .hardwareBufferSize = hardware_buffer_bytes,
         .samplingInterval = interval, .triggerMode = trigger);
    };
    // Turing and the A100 count only cycles, of which there is about one in a nanosecond.
    counts_cycles ? set(CUPTI_PM_SAMPLING_TRIGGER_MODE_GPU_SYSCLK_INTERVAL, interval_ns * 3 / 2)
                  : set(CUPTI_PM_SAMPLING_TRIGGER_MODE_GPU_TIME_INTERVAL, interval_ns);
    image.resize(PM(GetCounterDataSize, .pPmSamplingObject = sampler,
                    .pMetricNames = metrics.names.data(), .numMetrics = metrics.names.size(),
                    .maxSamples = readings_in_image)
                     .counterDataSize);
  }

  std::vector<gpu::Reading> burst(std::uint32_t length) {
    PM(Start, .pPmSamplingObject = sampler);
    std::unique_lock lock(mutex);
    wake.wait_for(lock, std::chrono::nanoseconds(length * interval_ns), [&] { return is_ending; });
    lock.unlock();
    PM(Stop, .pPmSamplingObject = sampler);
    std::vector<gpu::Reading> readings;
    while (decode_some(readings)) continue;
    if (!readings.empty()) readings.erase(readings.begin());  // it spans the pause before
    return readings;
  }

  /// Returns whether there are more.
  bool decode_some(std::vector<gpu::Reading>& readings) {
    SONDE_CUPTI(cuptiPmSamplingCounterDataImageInitialize,
                CUpti_PmSampling_CounterDataImage_Initialize_Params, .pPmSamplingObject = sampler,
                .counterDataSize = image.size(), .pCounterData = image.data());
    const auto why = PM(DecodeData, .pPmSamplingObject = sampler, .pCounterDataImage = image.data(),
                        .counterDataImageSize = image.size())
                         .decodeStopReason;
    const std::size_t count = PM(GetCounterDataInfo, .pCounterDataImage = image.data(),
                                 .counterDataImageSize = image.size())
                                  .numCompletedSamples;
    for (std::size_t index = 0; index < count; ++index) {
      const auto times =
          SONDE_CUPTI(cuptiPmSamplingCounterDataGetSampleInfo,
                      CUpti_PmSampling_CounterData_GetSampleInfo_Params,
                      .pPmSamplingObject = sampler, .pCounterDataImage = image.data(),
                      .counterDataImageSize = image.size(), .sampleIndex = index);
      if (times.endTimestamp <= times.startTimestamp) continue;
      const auto ns = static_cast<double>(times.endTimestamp - times.startTimestamp);
      readings.push_back(
          {times.startTimestamp, times.endTimestamp, metrics.evaluate(image, index, ns, device)});
    }
    return count > 0 && why == CUPTI_PM_SAMPLING_DECODE_STOP_REASON_COUNTER_DATA_FULL;
  }

  void keep_reading(std::uint64_t bursts) try {
    const OwnCalls own;
    // Or else a call of CUPTI's could spoil a graph that the program is capturing.
    CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED;
    call_driver("cuThreadExchangeStreamCaptureMode", &mode);
    const auto must_end = [&] {
      const std::scoped_lock lock(mutex);
      return is_ending;
    };
    for (; bursts > 0 && !must_end(); --bursts) sink(burst(readings_in_burst));
  } catch (const std::exception&) {
    has_broken = true;
  }

  void disable() noexcept try {
    PM(Disable, .pPmSamplingObject = sampler);
  } catch (const std::exception&) {
    has_broken = true;
  }

  MetricSet& metrics;
  Device device;
  std::uint64_t interval_ns;
  Sink sink;
  bool counts_cycles;
  CUpti_PmSampling_Object* sampler;
  std::vector<std::uint8_t> image{};
  std::thread reader{};
  std::atomic<bool> has_broken{false};
  std::mutex mutex{};  ///< guards is_ending
  std::condition_variable wake{};
  bool is_ending = false;
};

PmSampler::PmSampler(unsigned device, const Device& facts, std::uint64_t interval_ns,
                     std::uint64_t bursts, Sink sink) {
  const auto version = [&](CUdevice_attribute part) {
    return attribute_of(static_cast<CUdevice>(device), part);
  };
  const bool counts_cycles = 10 * version(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
                                 version(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR) <=
                             80;
  // NOLINTNEXTLINE(modernize-make-unique): an aggregate
  session_.reset(new Session{metrics_of(device), facts, interval_ns, std::move(sink), counts_cycles,
                             PM(Enable, .deviceIndex = device).pPmSamplingObject});
  try {
    session_->configure();
    // CUPTI makes objects at its first decoding that the exit destroys. They must be older than the
    // handler that ends the bursts.
    session_->burst(4);
    session_->reader = support::quiet_thread([this, bursts] { session_->keep_reading(bursts); });
  } catch (const std::exception&) {
    session_->disable();
    throw;
  }
}

PmSampler::~PmSampler() {
  rest();
  session_->disable();
}

void PmSampler::rest() {
  std::unique_lock lock(session_->mutex);
  if (std::exchange(session_->is_ending, true)) return;
  lock.unlock();
  session_->wake.notify_all();
  session_->reader.join();
}

bool PmSampler::has_broken() const { return session_->has_broken; }

}  // namespace sonde::cuda

#else

namespace sonde::cuda {

struct PmSampler::Session {};

PmSampler::PmSampler(unsigned /*device*/, const model::inside::Device& /*facts*/,
                     std::uint64_t /*interval_ns*/, std::uint64_t /*bursts*/, Sink /*sink*/) {
  throw std::runtime_error(
      "this Sonde was built with a CUDA older than 12.6, which cannot sample them");
}
PmSampler::~PmSampler() = default;
void PmSampler::rest() {}
bool PmSampler::has_broken() const { return true; }

}  // namespace sonde::cuda

#endif
