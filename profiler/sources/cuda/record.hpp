// A record of CUPTI's, as plain values.
#pragma once

#include "sources/cuda/launch_table.hpp"

namespace sonde::cuda {

/// One kernel, copy or memset. Its times are those of CLOCK_REALTIME.
struct Record {
  model::GpuActivity activity;  ///< a kernel's name is still mangled
  CorrelationId id = 0;         ///< 0 for work in a conditional node of a graph
  CorrelationId other_id = 0;   ///< copies name both the runtime's call and the driver's
  std::uint64_t start_ns = 0;
  std::uint64_t end_ns = 0;
  std::uint64_t bytes = 0;
  std::uint64_t count = 1;
  std::uint32_t device = 0;
  std::uint32_t stream = 0;
  std::uint64_t narrow_blocks = 0;  ///< of a kernel that has too few to fill the GPU
  std::uint32_t context = 0;
  std::uint32_t graph = 0;  ///< the executable graph that it is part of

  [[nodiscard]] bool has_times() const { return start_ns != 0 && end_ns >= start_ns; }
};

}  // namespace sonde::cuda
