// The table of sources: all that can be measured beyond regions. Each costs something, so it runs
// only if a report needs it.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace sonde::model {

struct Source {
  std::string_view name;       ///< in options, frames and files
  std::string_view failure{};  ///< starts the note that says why it measured nothing
  std::string_view needs{};    ///< another source
  std::string_view rows{};     ///< if it makes rows: the help of profile.NAME and trace.NAME

  std::string_view library{};       ///< libsonde-LIBRARY.so, which is loaded in the ways below
  bool has_collector = false;       ///< a manager loads it, and calls its sonde_open_collector()
  bool is_preloaded = false;        ///< by `sonde run`
  std::string_view variable{};      ///< `sonde run` puts its path there, for a runtime to load it
  bool is_always_injected = false;  ///< by `sonde run`, even if no report needs the source
  /// If it must announce itself: why it may not have. {} stands for the library's path.
  std::string_view silence{};
};

inline constexpr auto source_table = std::to_array<Source>({
    {.name = "cuda",
     .failure = "CUDA was not measured",
     .rows = "A row for each CUDA call; a trace also has the GPU's work",
     .library = "cuda",
     .has_collector = true,
     .variable = "CUDA_INJECTION64_PATH"},
    {.name = "mpi",
     .failure = "MPI was not measured",
     .rows = "A row for each MPI call; a trace also has the messages",
     .library = "mpi-entries",
     .is_preloaded = true,
     .is_always_injected = true,
     .silence = "no MPI call reached Sonde. A program that makes any needs 'sonde run', or to link "
                "sonde-mpi before MPI"},
    {.name = "openmp",
     .failure = "OpenMP was not measured",
     .rows = "Rows for parallel regions, tasks and barriers",
     .library = "openmp",
     .is_preloaded = true,
     .silence = "no parallel region reached Sonde. A program that has any needs 'sonde run', or to "
                "link sonde-openmp"},
    {.name = "kokkos",
     .failure = "Kokkos was not measured",
     .rows = "Rows for Kokkos's kernels, regions, fences, copies and allocations",
     .library = "kokkos",
     .silence = "Kokkos did not load Sonde's tool. It must be initialised after the profiler is "
                "configured, and a static one before version 3.7 needs KOKKOS_PROFILE_LIBRARY={}"},
    {.name = "samples",
     .failure = "No samples were taken",
     .library = "sampler",
     .has_collector = true,
     .is_preloaded = true},
    {.name = "events"},  // every begin and end, for a trace
    {.name = "host_memory", .failure = "Host memory was not measured"},
    {.name = "gpu_memory", .needs = "cuda"},
    {.name = "loop_blocks"},
    {.name = "nvtx",  // a report that needs it passes regions on to NVTX
     .library = "nvtx",
     .variable = "NVTX_INJECTION64_PATH",
     .is_always_injected = true},
    {.name = "gpu_counters", .failure = "The GPU's counters were not read", .needs = "cuda"},
    {.name = "call_sites",
     .failure = "Call sites are unknown",
     .library = "sampler",
     .has_collector = true},
    {.name = "lines", .failure = "Source lines are missing"},  // of call sites and samples
    {.name = "graph"},   // of who waits for whom, which is made from events
    {.name = "values"},  // that the program holds, as Caliper's numeric attributes
    {.name = "loop_stats", .failure = "Iterations were not timed"},
    {.name = "io", .failure = "The bytes read and written were not counted"},
    {.name = "comm_stats", .failure = "The messages of visits were not counted", .needs = "mpi"},
    {.name = "gpu_stalls", .failure = "Kernels were not sampled", .needs = "cuda"},
    {.name = "gpu_metrics", .failure = "The GPU's counters were not sampled", .needs = "cuda"},
    {.name = "gpu_lines", .failure = "Some kernels have no source lines"},
});

/// A set of sources, with a bit for each row of the table. The bits of meters follow.
using Features = std::uint64_t;

/// The size of the table if it has no such row.
constexpr std::size_t source_index(std::string_view name) {
  std::size_t index = 0;
  while (index < source_table.size() && source_table[index].name != name) ++index;
  return index;
}

/// 0 if the table has no such row.
constexpr Features feature_of(std::string_view name) {
  return source_index(name) < source_table.size() ? Features{1} << source_index(name) : 0;
}

/// The source whose status says whether GPU work was measured.
constexpr std::string_view gpu_source = "cuda";

namespace feature {
constexpr Features gpu = feature_of(gpu_source);
constexpr Features mpi = feature_of("mpi");
constexpr Features openmp = feature_of("openmp");
constexpr Features kokkos = feature_of("kokkos");
constexpr Features samples = feature_of("samples");
constexpr Features events = feature_of("events");
constexpr Features host_memory = feature_of("host_memory");
constexpr Features gpu_memory = feature_of("gpu_memory");
constexpr Features loop_blocks = feature_of("loop_blocks");
constexpr Features nvtx = feature_of("nvtx");
constexpr Features gpu_counters = feature_of("gpu_counters");
constexpr Features gpu_stalls = feature_of("gpu_stalls");
constexpr Features gpu_metrics = feature_of("gpu_metrics");
constexpr Features gpu_samplers = gpu_stalls | gpu_metrics;
constexpr Features call_sites = feature_of("call_sites");
constexpr Features graph = feature_of("graph");
}  // namespace feature

}  // namespace sonde::model
