// What the process is asked to measure, where hot paths can read it without a lock.
#pragma once

#include <atomic>

#include "core/clock.hpp"
#include "model/profile.hpp"

namespace sonde::core {

/// Written by one thread and read by another, at the cost of a plain variable.
template <class T>
class Relaxed {
 public:
  constexpr explicit Relaxed(T value = {}) : value_(value) {}
  [[nodiscard]] T get() const { return value_.load(std::memory_order_relaxed); }
  void set(T value) { value_.store(value, std::memory_order_relaxed); }
  void add(T amount) { set(get() + amount); }

  // take() and raise_to() are safe among several writers.
  T take() { return value_.exchange(T{}, std::memory_order_relaxed); }
  void raise_to(T least) {
    for (T seen = get(); seen < least && !value_.compare_exchange_weak(seen, least);) continue;
  }

 private:
  std::atomic<T> value_;
};

/// Bytes of memory in use: the host's, and then the GPU's.
using Peaks = std::array<std::uint64_t, 2>;
constexpr std::size_t of_host = 0;
constexpr std::size_t of_gpu = 1;

inline void raise_to(Peaks& peaks, const Peaks& other) {
  peaks = {std::max(peaks[of_host], other[of_host]), std::max(peaks[of_gpu], other[of_gpu])};
}

class CallSites;
struct Node;

/// Any thread reads each member. The thread that adds, starts or stops a recipe writes it, under
/// the lock of the managers, except where the member says otherwise.
struct ActiveFeatures {
  /// What any recipe added so far needs. It only grows, so that a source sees whole pairs of calls.
  Relaxed<model::Features> wanted;
  /// What the recordings that are running need.
  Relaxed<model::Features> running;

  /// Whether anything must be done at each enter and leave, and whether that includes the calls of
  /// `watch`. Both are set under the Process's lock.
  Relaxed<bool> has_hooks;
  Relaxed<bool> takes_readings;

  /// A loop's block ends at whichever of the two lengths it reaches first.
  Relaxed<std::uint64_t> block_iterations{std::numeric_limits<std::uint64_t>::max()};
  Relaxed<Ticks> block_ticks{std::numeric_limits<Ticks>::max()};

  /// A visit of this length may be what a GPU is waiting for.
  Relaxed<Ticks> long_visit{std::numeric_limits<Ticks>::max()};
  /// How many launches of each kernel in each region are read with hardware counters; 0 leaves
  /// the choice to the source.
  Relaxed<std::uint64_t> counted_launches;
  /// From one reading of a GPU's sampled counters to the next.
  Relaxed<std::uint64_t> counter_interval_ns;

  std::atomic<CallSites*> call_sites{nullptr};  ///< once a recipe has needed them
  Relaxed<void (*)(const char*)> nvtx_push;
  Relaxed<void (*)()> nvtx_pop;

  /// The bytes in use now, as in Peaks. Any thread sets them under the Process's lock.
  alignas(64) std::array<Relaxed<std::uint64_t>, 2> in_use;
};

inline constinit ActiveFeatures active;

namespace host_memory {
/// Starts a thread that sets `in_use[of_host]` once a millisecond while a recording needs it.
void watch();
/// Looks now, unless the last look was too recent for much to have changed. For any thread.
void refresh(Ticks now) noexcept;
}  // namespace host_memory

/// These take the readings of core/watchers.hpp on the calling thread.
namespace watch {
void before_enter(const Node& node) noexcept;
void before_leave(const Node& node, Ticks now) noexcept;
void iteration(const Node& loop) noexcept;
/// What the thread has read and written since its last reading is the program's, or the profiler's.
void read_own_io(bool is_programs) noexcept;
}  // namespace watch

}  // namespace sonde::core
