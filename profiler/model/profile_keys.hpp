// Where the format sonde-profile keeps the metrics that have a key of their own. Scripts read these
// keys, so they never move. Any other metric is under `metrics`. See docs/formats.md.
#pragma once

#include "model/metric.hpp"

namespace sonde::model::profile_keys {

constexpr const char* format = "sonde-profile";
constexpr int version_of_one = 1;
constexpr int version_of_many = 2;  ///< a list of what version 1 holds

constexpr const char* insides = "inside_kernels";
constexpr const char* rows_with_callers = "rows_with_callers";

struct Key {
  const char* name;
  MetricId metric;
  bool is_required = false;  ///< or else it is left out where the metric has no value
};

inline constexpr auto of_rows = std::to_array<Key>({{"gpu_busy_ns", "gpu_busy"},
                                                    {"gpu_peak", "gpu_peak"},
                                                    {"host_peak", "host_peak"},
                                                    {"iterations", "iterations"}});

inline constexpr auto of_gpu_work = std::to_array<Key>({{"count", "launches", true},
                                                        {"ns", "gpu_time", true},
                                                        {"bytes", "gpu_bytes", true},
                                                        {"untimed", "untimed", true},
                                                        {"idle_before_ns", "idle_before_ns"},
                                                        {"overlap_ns", "overlap_ns"},
                                                        {"narrow", "narrow"},
                                                        {"narrow_ns", "narrow_ns"},
                                                        {"narrow_blocks", "narrow_blocks"},
                                                        {"counted", "counted"},
                                                        {"counted_ns", "counted_ns"},
                                                        {"dram_bytes", "dram_bytes"},
                                                        {"fp32_flops", "counted_fp32"},
                                                        {"fp64_flops", "counted_fp64"}});

inline constexpr auto of_samples =
    std::to_array<Key>({{"count", "samples", true}, {"ns", "sample_time", true}});

/// The metrics in a row's `tallies`. Its `uses` has the amount_metrics.
inline constexpr auto tallies = std::to_array<std::string_view>(
    {"bytes", "fp32_flops", "fp64_flops", "context_ns", "module_ns", "gpu_idle_ns", "gpu_joules"});

// The spelling of enumerations, in the order of their values.
inline constexpr std::array states{"not_requested", "measured", "unavailable", "unavailable"};
inline constexpr std::array combines{"sum", "min", "max", "none"};
inline constexpr std::array extents{"subtree", "self", "visit"};
inline constexpr std::array visibilities{"always", "by_default", "on_request"};

}  // namespace sonde::model::profile_keys
