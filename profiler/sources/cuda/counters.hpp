// Reads some launches with the GPU's counters. After a failure it tells the core why, and reads no
// more.
#pragma once

#include <shared_mutex>

#include "sources/cuda/source.hpp"
#include "sources/gpu/counter_plan.hpp"
#include "sources/gpu/timebase.hpp"

namespace sonde::cuda::counters {

/// A thread holds the gate alone while its launch is read, since another thread's kernel could be
/// taken for its own. Held alone, the gate also guards `is_reading`, `launches_read` and the
/// profiler.
inline std::shared_mutex gate;
enum class Hold { none, shared, alone };
inline thread_local Hold hold = Hold::none;
inline bool is_reading = false;
inline std::uint64_t launches_read = 0;
inline std::atomic<bool> has_failed{false};  ///< set and read by the threads that launch

inline void attempt(auto work) try {
  const OwnCalls own;
  work();
} catch (const std::exception& error) {
  has_failed = true;
  core::recorder().announce(model::feature::gpu_counters, error.what());
}

inline std::mutex plan_mutex;  ///< guards the plan among the threads that launch
inline gpu::CounterPlan& plan() {
  static auto& one = *new gpu::CounterPlan(gpu::realtime_ns());
  return one;
}
inline std::uint64_t reading_since = 0;              ///< guarded by the gate
inline thread_local std::uint64_t timing_since = 0;  ///< or 0 if the thread's launch is not timed

inline const char* kernel_of(const CUpti_CallbackData& launch) {
  return launch.symbolName != nullptr ? launch.symbolName : "";
}

inline gpu::CounterPlan::Action next_action(core::PathId path, const CUpti_CallbackData& launch) {
  const std::scoped_lock lock(plan_mutex);
  return plan().next(path, kernel_of(launch), core::recorder().gpu().counted_launches(),
                     gpu::realtime_ns());
}

inline std::uint64_t time_when_idle() {
  const OwnCalls own;
  call_driver("cuCtxSynchronize");
  return gpu::realtime_ns();
}

// At the two ends of the driver's launch of a kernel. An end needs no begin.
inline void begin(core::PathId path, const CUpti_CallbackData& launch) {
  if (launch.context == nullptr || hold != Hold::none || has_failed ||
      !source->attribution.is_heard())
    return;
  const gpu::CounterPlan::Action action = next_action(path, launch);
  if (action == gpu::CounterPlan::Action::time) timing_since = time_when_idle();
  hold = action == gpu::CounterPlan::Action::read ? Hold::alone : Hold::shared;
  if (hold == Hold::shared) return gate.lock_shared();
  gate.lock();
  reading_since = gpu::realtime_ns();
  attempt([&] {
    range_profiler::begin(launch.context);
    is_reading = true;
  });
}

inline void end(const CUpti_CallbackData& launch) {
  const Hold held = std::exchange(hold, Hold::none);
  if (held == Hold::shared) gate.unlock_shared();
  if (const std::uint64_t since = std::exchange(timing_since, 0); since != 0) {
    const std::uint64_t ns = time_when_idle() - since;
    const std::scoped_lock planning(plan_mutex);
    plan().timed(kernel_of(launch), ns);
  }
  if (held != Hold::alone) return;
  const std::scoped_lock lock(std::adopt_lock, gate);
  if (!std::exchange(is_reading, false)) return;
  attempt([&] {
    const auto counts = range_profiler::end();
    if (!counts) return;
    const std::scoped_lock planning(plan_mutex);
    plan().read(gpu::realtime_ns() - reading_since);
    plan().timed(kernel_of(launch), counts->ns);
    core::recorder().describe("cuda.counters.read", std::to_string(++launches_read));
    source->attribution.counted(source->ids.widen(launch.correlationId), *counts);
  });
}

}  // namespace sonde::cuda::counters
