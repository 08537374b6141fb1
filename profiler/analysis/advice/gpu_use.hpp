// How a region uses the GPU, summed over all the calls at or below it.
#pragma once

#include "analysis/tree.hpp"

namespace sonde::analysis {

/// Calls of one sort, with the GPU work that they launched. Times are nanoseconds.
struct Calls {
  double count = 0;
  double host_ns = 0;  ///< without the start-up of the runtime
  double gpu_ns = 0;
  double bytes = 0;
};

struct GpuUse {
  enum Sort : std::uint8_t {
    kernels,
    short_kernels,
    narrow_kernels,  ///< their blocks stand for the bytes
    to_device,       ///< large copies that recur beside kernels or in a loop
    to_host,         ///< such copies in the other direction
    small_copies,
    pageable_copies,  ///< that are not small, by calls that block
    pageable_async,
    waits,
    allocations,   ///< that recur
    frees,         ///< that recur
    housekeeping,  ///< all allocations and frees, and the loading of code
    sorts,
  };

  std::array<Calls, sorts> calls;
  double idle_ns = 0;      ///< of the GPU, for any reason
  double own_idle_ns = 0;  ///< before the region's own launches, with no inner region to explain it
  double own_launches = 0;
  double overlap_ns = 0;
  double repeats = 0;  ///< the most visits or iterations of it or of a region around it

  const Calls& operator[](Sort sort) const { return calls[sort]; }
};

double sum_over(const std::vector<PathId>& paths, const Profile& profile, MetricId metric);

/// Of the rows that have anything to do with the GPU.
model::Column<GpuUse> gpu_use_of(const Profile& profile, const GpuWork& launched);

}  // namespace sonde::analysis
