// What can be measured beyond regions. Each costs something, so it runs only if a report needs it.
#pragma once

namespace sonde::model {

/// A set of the bits in `need`.
using Needs = unsigned;

namespace need {
constexpr Needs cuda = 1U << 0U;
constexpr Needs mpi = 1U << 1U;
constexpr Needs openmp = 1U << 2U;
constexpr Needs kokkos = 1U << 3U;
constexpr Needs samples = 1U << 4U;
constexpr Needs events = 1U << 5U;  ///< every begin and end, for a trace
constexpr Needs host_memory = 1U << 6U;
constexpr Needs gpu_memory = 1U << 7U;
constexpr Needs loop_blocks = 1U << 8U;
constexpr Needs nvtx = 1U << 9U;  ///< regions are passed on to NVTX
constexpr Needs gpu_counters = 1U << 10U;
constexpr Needs gpu_energy = 1U << 11U;
}  // namespace need

}  // namespace sonde::model
