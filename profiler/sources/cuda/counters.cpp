#include "sources/cuda/counters.hpp"

#include <cmath>
#include <utility>

#include "sources/cuda/cupti.hpp"
#include "sources/cuda/driver.hpp"

namespace sonde::cuda {
namespace {

enum class Hold { none, shared, alone };
thread_local Hold hold = Hold::none;

std::uint64_t whole(double value) { return value > 0 ? std::llround(value) : 0; }

}  // namespace

template <class Work>
void Counters::attempt(Work work) {
  const OwnCalls own;
  try {
    work();
  } catch (const std::exception& error) {
    has_failed_ = true;
    core::recorder().announce(model::need::gpu_counters, error.what());
  }
}

bool Counters::is_due(core::PathId path, const char* kernel) {
  const std::scoped_lock lock(launches_mutex_);
  return launches_[{path, kernel != nullptr ? kernel : ""}]++ <
         core::recorder().gpu().counted_launches();
}

void Counters::begin(core::PathId path, const CUpti_CallbackData& launch) {
  if (launch.context == nullptr || hold != Hold::none || has_failed_ || !attribution_.is_heard())
    return;
  hold = is_due(path, launch.symbolName) ? Hold::alone : Hold::shared;
  if (hold == Hold::shared) return gate_.lock_shared();
  gate_.lock();
  attempt([&] {
    std::uint32_t device = 0;
    cupti().GetDeviceId(launch.context, &device);
    RangeProfiler& profiler =
        profilers_.try_emplace(device, launch.context, static_cast<CUdevice>(device)).first->second;
    profiler.begin(launch.context);
    reading_ = &profiler;
  });
}

void Counters::end(const CUpti_CallbackData& launch) {
  const Hold held = std::exchange(hold, Hold::none);
  if (held == Hold::shared) gate_.unlock_shared();
  if (held != Hold::alone) return;
  const std::scoped_lock lock(std::adopt_lock, gate_);
  if (reading_ == nullptr) return;
  attempt([&] {
    const auto found = std::exchange(reading_, nullptr)->end();
    if (!found) return;
    core::recorder().describe("cuda.counters.read", std::to_string(++read_));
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
