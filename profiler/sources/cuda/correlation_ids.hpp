// Widens CUPTI's correlation ids, which have 32 bits and wrap around, to ids that never wrap.
#pragma once

#include <atomic>

#include "sources/gpu/record.hpp"

namespace sonde::cuda {

/// Any thread may call each function. Until the first wrap, a wide id equals CUPTI's id.
class CorrelationIds {
 public:
  /// Ids come out of order, so the result is the nearest to a recent call's id. 0 stays 0.
  [[nodiscard]] gpu::CorrelationId widen(std::uint32_t id) const {
    const std::int64_t recent = recent_.load(std::memory_order_relaxed);
    const std::int64_t nearest = recent + static_cast<std::int32_t>(id - recent);
    return id == 0 || nearest < 0 ? id : nearest;
  }

  /// For the id of a call that is beginning. It seldom writes, so threads share the cache line.
  gpu::CorrelationId advance_to(std::uint32_t id) {
    constexpr std::int64_t step = 1 << 20;
    std::int64_t recent = recent_.load(std::memory_order_relaxed);
    const auto wide = static_cast<std::int64_t>(widen(id));
    if (wide - recent >= step) recent_.compare_exchange_strong(recent, wide);
    return wide;
  }

 private:
  std::atomic<std::int64_t> recent_{0};  ///< raised by the threads that call CUDA, read by all
};

}  // namespace sonde::cuda
