// Reads some launches with the GPU's counters. After a failure it tells the core why, and reads no
// more.
#pragma once

#include <set>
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

inline std::mutex plan_mutex;  ///< guards the plan among the threads that launch and that decode
inline gpu::CounterPlan& plan() {
  static auto& one = *new gpu::CounterPlan(gpu::realtime_ns());
  return one;
}
/// The record of such a launch spans all its runs. Guarded like the plan.
inline std::set<gpu::CorrelationId>& replayed = *new std::set<gpu::CorrelationId>;
inline std::uint64_t reading_since = 0;  ///< guarded by the gate

inline void completed(const gpu::Record& record) {
  if (record.activity.kind != gpu::Kind::kernel || !record.has_times()) return;
  const std::scoped_lock lock(plan_mutex);
  if (replayed.erase(record.id) + replayed.erase(record.other_id) > 0) return;
  plan().ran(record.activity.kernel, record.ns());
}

inline bool is_due(core::PathId path, const CUpti_CallbackData& launch) {
  const std::uint64_t launches = core::recorder().gpu().counted_launches();
  std::unique_lock lock(plan_mutex);
  if (launches == 0 && plan().wants_times(gpu::realtime_ns())) {
    lock.unlock();
    drain(Flush::finished, std::nullopt);
    lock.lock();
  }
  const char* kernel = launch.symbolName != nullptr ? launch.symbolName : "";
  if (!plan().is_due(path, kernel, launches, gpu::realtime_ns())) return false;
  replayed.insert(source->ids.widen(launch.correlationId));
  return true;
}

// At the two ends of the driver's launch of a kernel. An end needs no begin.
inline void begin(core::PathId path, const CUpti_CallbackData& launch) {
  if (launch.context == nullptr || hold != Hold::none || has_failed ||
      !source->attribution.is_heard())
    return;
  hold = is_due(path, launch) ? Hold::alone : Hold::shared;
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
  if (held != Hold::alone) return;
  const std::scoped_lock lock(std::adopt_lock, gate);
  if (!std::exchange(is_reading, false)) return;
  attempt([&] {
    const auto counts = range_profiler::end();
    if (!counts) return;
    const std::scoped_lock planning(plan_mutex);
    plan().read(gpu::realtime_ns() - reading_since);
    core::recorder().describe("cuda.counters.read", std::to_string(++launches_read));
    source->attribution.counted(source->ids.widen(launch.correlationId), *counts);
  });
}

}  // namespace sonde::cuda::counters
