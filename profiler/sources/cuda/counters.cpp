#include "sources/cuda/counters.hpp"

#include <cmath>
#include <utility>

#include "sources/cuda/driver.hpp"

namespace sonde::cuda {
namespace {

thread_local bool holds_lock = false;

std::uint64_t whole(double value) { return value > 0 ? std::llround(value) : 0; }

}  // namespace

template <class Work>
void Counters::attempt(Work work) {
  is_own_thread = true;
  try {
    work();
  } catch (const std::exception& error) {
    has_failed_ = true;
    core::host().announce(model::need::gpu_counters, error.what());
  }
  is_own_thread = false;
}

void Counters::begin(core::PathId path, const CUpti_CallbackData& launch) {
  if (launch.context == nullptr || std::exchange(holds_lock, true)) return;
  mutex_.lock();
  if (has_failed_ || !attribution_.is_heard()) return;
  attempt([&] {
    if (launches_[{path, launch.symbolName != nullptr ? launch.symbolName : ""}]++ >=
        core::host().counted_launches())
      return;
    std::uint32_t device = 0;
    cuptiGetDeviceId(launch.context, &device);
    RangeProfiler& profiler =
        profilers_.try_emplace(device, launch.context, static_cast<CUdevice>(device)).first->second;
    profiler.begin(launch.context);
    reading_ = &profiler;
  });
}

void Counters::end(const CUpti_CallbackData& launch) {
  if (!std::exchange(holds_lock, false)) return;
  const std::scoped_lock lock(std::adopt_lock, mutex_);
  if (reading_ == nullptr) return;
  attempt([&] {
    const auto found = std::exchange(reading_, nullptr)->end();
    if (!found) return;
    core::host().describe("cuda.counters.read", std::to_string(++read_));
    attribution_.counted(launch.correlationId, {.count = 1,
                                                .ns = whole(found->ns),
                                                .counted = 1,
                                                .counted_ns = whole(found->ns),
                                                .dram_bytes = whole(found->dram_bytes),
                                                .fp32_flops = whole(found->fp32_flops),
                                                .fp64_flops = whole(found->fp64_flops)});
  });
}

}  // namespace sonde::cuda
