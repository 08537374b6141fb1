// Reads the first few launches of each kernel in each region with the GPU's counters.
#pragma once

#include <cupti.h>

#include <shared_mutex>

#include "sources/cuda/attribution.hpp"
#include "sources/cuda/range_profiler.hpp"

namespace sonde::cuda {

/// Thread-safe: while a launch is read no other thread launches, since its kernel could be taken
/// for it. After a failure it tells the core why, and reads no more.
class Counters {
 public:
  explicit Counters(Attribution& attribution) : attribution_(attribution) {}

  // At the two ends of the driver's launch. An end needs no begin.
  void begin(core::PathId path, const CUpti_CallbackData& launch);
  void end(const CUpti_CallbackData& launch);

 private:
  bool is_due(core::PathId path, const char* kernel);
  template <class Work>
  void attempt(Work work);

  Attribution& attribution_;
  std::shared_mutex gate_;  ///< held alone by a launch that is read, and guards the profilers
  std::mutex launches_mutex_;
  std::map<std::pair<core::PathId, std::string>, std::uint64_t> launches_;
  std::map<std::uint32_t, RangeProfiler> profilers_;  ///< by device
  RangeProfiler* reading_ = nullptr;
  std::uint64_t read_ = 0;
  std::atomic<bool> has_failed_{false};
};

}  // namespace sonde::cuda
