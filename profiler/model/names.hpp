// How files spell the model's enumerations, in the order of their values, and the formats' names.
#pragma once

#include <array>

namespace sonde::model::names {

inline constexpr std::array row_kinds{"region", "loop",        "cuda_api",    "mpi",
                                      "openmp", "openmp_task", "openmp_wait", "kokkos"};
/// The attribute of a .cali file that has rows of each kind.
inline constexpr std::array row_attributes{"region",       "loop",          "cuda.runtimeAPI",
                                           "mpi.function", "openmp.region", "openmp.task",
                                           "openmp.wait",  "kokkos.label"};
inline constexpr std::array uses{"sent",      "received", "collective", "copied",
                                 "allocated", "freed",    "read",       "written"};
inline constexpr std::array tallies{"bytes",     "fp32_flops",  "fp64_flops", "context_ns",
                                    "module_ns", "gpu_idle_ns", "gpu_joules"};
inline constexpr std::array gpu_details{"idle_before_ns", "overlap_ns", "narrow",     "narrow_ns",
                                        "narrow_blocks",  "counted",    "counted_ns", "dram_bytes",
                                        "fp32_flops",     "fp64_flops"};
inline constexpr std::array memories{"host_peak", "gpu_peak"};
inline constexpr std::array sources{
    "cuda",       "mpi",         "openmp", "kokkos",       "samples",   "events", "host_memory",
    "gpu_memory", "loop_blocks", "nvtx",   "gpu_counters", "gpu_energy"};  ///< by bit
inline constexpr std::array gpu_kinds{"kernel", "memcpy", "memset"};
inline constexpr std::array directions{"none", "to_device", "to_host", "on_device", "on_host"};
inline constexpr std::array gpu_states{"not_requested", "measured", "unavailable"};

const char* of(const auto& names, auto value) { return names.at(static_cast<std::size_t>(value)); }

constexpr const char* profile_format = "sonde-profile";
constexpr int profile_of_one = 1;
constexpr int profile_of_many = 2;  ///< a list of what version 1 holds

constexpr int trace_version = 1;

/// In the metadata of a profile that was written for flush.interval.
constexpr const char* interim_key = "sonde.interim";

// Of table files.
constexpr const char* version_key = "sonde.format.version";
constexpr int table_version = 1;
constexpr const char* notes_key = "sonde.notes";
constexpr const char* rank_column = "mpi.rank";
constexpr const char* activity_attribute = "cupti.activity.kind";
constexpr const char* kernel_attribute = "cupti.kernel.name";
/// Before a metadata key that the format needs for something else.
constexpr const char* reserved_prefix = "metadata.";

}  // namespace sonde::model::names
