// How files spell the model's enumerations, in the order of their values, and the formats' names.
#pragma once

#include <array>

#include "model/frame.hpp"

namespace sonde::model::names {

struct Kind {
  std::string_view name;
  std::string_view attribute;  ///< in a .cali file
  FrameKind kind;
  std::string_view source{};
};

/// The kinds of rows that every .cali file declares come first.
constexpr std::size_t declared_kinds = 8;
inline constexpr auto kinds = std::to_array<Kind>({
    {"region", "region", FrameKind::region},
    {"loop", "loop", FrameKind::loop},
    {"cuda_api", "cuda.runtimeAPI", FrameKind::gpu_call, "cuda"},
    {"mpi", "mpi.function", FrameKind::call, "mpi"},
    {"openmp", "openmp.region", FrameKind::parallel, "openmp"},
    {"openmp_task", "openmp.task", FrameKind::task, "openmp"},
    {"openmp_wait", "openmp.wait", FrameKind::barrier, "openmp"},
    {"kokkos", "kokkos.label", FrameKind::region, "kokkos"},
    {"kernel", "sonde.kernel", FrameKind::kernel},
    {"memcpy", "sonde.memcpy", FrameKind::copy},
    {"memset", "sonde.memset", FrameKind::memset},
    {"function", "sonde.function", FrameKind::function},
    {"caller", "sonde.caller", FrameKind::caller},
});
inline constexpr std::array directions{"none", "to_device", "to_host", "on_device", "on_host"};

auto of(const auto& names, auto value) { return names.at(static_cast<std::size_t>(value)); }

/// The row of the time for which Sonde holds up a program to sample its GPU.
constexpr std::string_view own_pause = "(Sonde's pause)";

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

/// The format `json` has this version if it has a path that is too deep to spell out. The records
/// of such paths are joined by these keys.
constexpr int deep_json_version = 2;
constexpr const char* id_key = "sonde.id";
constexpr const char* parent_key = "sonde.parent";

}  // namespace sonde::model::names
