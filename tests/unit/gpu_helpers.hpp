#pragma once

#include <gmock/gmock.h>

#include "sources/gpu/attribution.hpp"

using Counts = std::map<sonde::core::PathId, std::uint64_t>;

/// A copy of a listener's accumulator.
inline sonde::gpu::GpuAccumulator read_from(sonde::gpu::Attribution& attribution,
                                            sonde::gpu::Attribution::Listener listener,
                                            bool is_final = true) {
  sonde::gpu::GpuAccumulator copy;
  attribution.read(listener, is_final, [&](const auto& sums) { copy = sums; });
  return copy;
}
