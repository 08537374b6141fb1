#include "sources/cuda/pc_sampler.hpp"

#include <cupti_pcsampling.h>

#include "sources/cuda/profiler_api.hpp"

#define SAMPLING(name, Parameters, ...) \
  call_cupti("cuptiPCSampling" #name,   \
             Parameters{.size = Parameters##Size, .ctx = context_ __VA_OPT__(, ) __VA_ARGS__})
#define PC(name, ...) SAMPLING(name, CUpti_PCSampling##name##Params, __VA_ARGS__)

namespace sonde::cuda {
namespace {

/// Each multiprocessor is sampled every 2^15 cycles, which is 8 million times a second on an H100.
constexpr std::uint32_t period_exponent = 15;
constexpr std::size_t hardware_buffer_bytes = 32U << 20U;
constexpr std::uint32_t milliseconds_between_readings = 10;
constexpr std::size_t most_image_bytes = 96U << 20U;

}  // namespace

struct PcSampler::Buffer {
  static constexpr std::size_t addresses = 4096;

  explicit Buffer(std::size_t reasons) : stalls(addresses * reasons), records(addresses) {
    for (std::size_t index = 0; index < addresses; ++index)
      records[index] = {.size = sizeof records[0], .stallReason = &stalls[index * reasons]};
    data = {.size = sizeof data, .collectNumPcs = addresses, .pPcData = records.data()};
  }

  std::vector<CUpti_PCSamplingStallReason> stalls;
  std::vector<CUpti_PCSamplingPCData> records;
  CUpti_PCSamplingData data{};
};

PcSampler::PcSampler() = default;
PcSampler::~PcSampler() = default;

void PcSampler::configure() {
  std::size_t count = 0;
  PC(GetNumStallReasons, .numStallReasons = &count);
  std::vector<std::uint32_t> indices(count);
  std::vector<std::array<char, CUPTI_STALL_REASON_STRING_SIZE>> texts(count);
  std::vector<char*> names(count);
  std::ranges::transform(texts, names.begin(), [](auto& text) { return text.data(); });
  PC(GetStallReasons, .numStallReasons = count, .stallReasonIndex = indices.data(),
     .stallReasons = names.data());
  for (std::size_t index = 0; index < count; ++index) {
    constexpr std::string_view prefix = "smsp__pcsamp_warps_issue_stalled_";
    constexpr std::string_view idle = "_not_issued";
    std::string_view name = names[index];
    if (!name.starts_with(prefix)) continue;
    const bool is_idle = name.ends_with(idle);
    name = name.substr(prefix.size(), name.size() - prefix.size() - (is_idle ? idle.size() : 0));
    reasons_[indices[index]] = {inside::stall_named(name), is_idle};
  }
  last_ = std::make_unique<Buffer>(count);
  batch_ = std::make_unique<Buffer>(count);

#define SETTING(type, member, ...)                                                        \
  CUpti_PCSamplingConfigurationInfo {                                                     \
    .attributeType = CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_##type, .attributeData = { \
      .member##Data = {__VA_ARGS__}                                                       \
    }                                                                                     \
  }
  std::array settings{
      SETTING(SAMPLING_PERIOD, samplingPeriod, period_exponent),
      SETTING(HARDWARE_BUFFER_SIZE, hardwareBufferSize, hardware_buffer_bytes),
      SETTING(COLLECTION_MODE, collectionMode, CUPTI_PC_SAMPLING_COLLECTION_MODE_CONTINUOUS),
      // Or else the first launch would start it, and seem to be slow.
      SETTING(ENABLE_START_STOP_CONTROL, enableStartStopControl, 1),
      SETTING(SAMPLING_DATA_BUFFER, samplingDataBuffer, &last_->data),
      SETTING(STALL_REASON, stallReason, count, indices.data()),
      SETTING(WORKER_THREAD_PERIODIC_SLEEP_SPAN, workerThreadPeriodicSleepSpan,
              milliseconds_between_readings)};
  SAMPLING(SetConfigurationAttribute, CUpti_PCSamplingConfigurationInfoParams,
           .numAttributes = settings.size(), .pPCSamplingConfigurationInfo = settings.data());
}

void PcSampler::start(CUcontext context) {
  const std::scoped_lock lock(mutex_);
  context_ = context;
  try {
    PC(Enable);
  } catch (const std::exception&) {
    context_ = nullptr;
    throw;
  }
  try {
    configure();
    PC(Start);
  } catch (const std::exception&) {
    CUpti_PCSamplingDisableParams undo{.size = CUpti_PCSamplingDisableParamsSize,
                                       .ctx = std::exchange(context_, nullptr)};
    reinterpret_cast<decltype(&cuptiPCSamplingDisable)>(required("cuptiPCSamplingDisable"))(&undo);
    throw;
  }
}

void PcSampler::stop() {
  const std::scoped_lock lock(mutex_);
  const std::unique_ptr<CUcontext, void (*)(CUcontext*)> forget(&context_,
                                                                [](CUcontext* one) { *one = {}; });
  PC(Stop);
  take();
  PC(Disable);
  absorb(*last_);
}

void PcSampler::abandon() noexcept {
  take();
  const std::scoped_lock lock(mutex_);
  context_ = nullptr;
}

void PcSampler::take() noexcept {
  // The thread that starts or stops the sampling may be waiting for this one's call of CUDA.
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock || context_ == nullptr || !batch_) return;
  try {
    take_all();
  } catch (const std::exception&) {
    ++lost_batches_;
  }
}

void PcSampler::take_all() {
  do {
    PC(GetData, .pcSamplingData = &batch_->data);
    absorb(*batch_);
  } while (batch_->data.remainingNumPcs > 0);
}

void PcSampler::absorb(Buffer& buffer) {
  const std::size_t count = std::min(std::size_t{buffer.data.totalNumPcs}, Buffer::addresses);
  buffer.data.totalNumPcs = 0;
  for (const CUpti_PCSamplingPCData& record : std::span(buffer.records).first(count)) {
    if (record.functionName == nullptr) continue;
    FunctionSamples& function = samples_[std::uint64_t{record.cubinCrc}][record.functionName];
    Stalls& stalls = function.by_offset[std::uint64_t{record.pcOffset}];
    for (std::size_t index = 0; index < record.stallReasonCount; ++index) {
      const CUpti_PCSamplingStallReason found = record.stallReason[index];
      const auto reason = reasons_.find(std::uint32_t{found.pcSamplingStallReasonIndex});
      if (reason == reasons_.end()) continue;
      const auto [stall, is_idle] = reason->second;
      (is_idle ? function.idle : stalls[stall]) += found.samples;
    }
  }
}

void PcSampler::loaded(std::string_view image) {
  const std::scoped_lock lock(images_mutex_);
  if (image_bytes_ + image.size() > most_image_bytes || std::ranges::count(images_, image) > 0)
    return;
  images_.emplace_back(image);
  image_bytes_ += image.size();
}

void PcSampler::add_to(KernelInsides& kernels, model::Omissions& omissions) {
  const std::scoped_lock lock(mutex_, images_mutex_);
  if (samples_.empty()) return;
  std::map<std::uint64_t, std::string_view> images;
  for (const std::string& image : images_) {
    const auto sum =
        call_cupti("cuptiGetCubinCrc", CUpti_GetCubinCrcParams{.size = CUpti_GetCubinCrcParamsSize,
                                                               .cubinSize = image.size(),
                                                               .cubin = image.data()});
    images[sum.cubinCrc] = image;
  }
  double shared = 0;
  for (const auto& [checksum, module] : samples_)
    shared += add_module(module, images[checksum], kernels);
  if (shared > 0)
    omissions["Samples of device functions that several kernels call, which are left out"] = shared;
  if (lost_batches_ > 0)
    omissions["Batches of the GPU's samples that were lost"] = static_cast<double>(lost_batches_);
}

}  // namespace sonde::cuda
