// The metrics that describe single launches and copies. They belong to paths of GPU work, and are
// added to a profile when it first has a value for them. docs/formats.md explains each.
#pragma once

#include "model/metric.hpp"

namespace sonde::model::launch {

/// What is known of each launch of a kernel. A profile keeps the least and the most.
enum Figure : std::uint8_t {
  ns,
  grid_x,
  grid_y,
  grid_z,
  block_x,
  block_y,
  block_z,
  registers,       ///< of a thread
  static_shared,   ///< bytes of a block
  dynamic_shared,  ///< bytes of a block
  local,           ///< bytes of a thread
  blocks_per_sm,   ///< that fit on a multiprocessor at once
  occupancy,       ///< the percentage of a multiprocessor's warps that those blocks have
  figure_count,
};

inline constexpr std::array<std::string_view, figure_count> figure_names{
    "ns",      "grid_x",        "grid_y",    "grid_z",        "block_x",
    "block_y", "block_z",       "registers", "static_shared", "dynamic_shared",
    "local",   "blocks_per_sm", "occupancy"};

/// What keeps more blocks from fitting on a multiprocessor.
enum class Limit : std::uint8_t { warps, registers, shared_memory, blocks, barriers };
inline constexpr auto limit_names =
    std::to_array<std::string_view>({"warps", "registers", "shared_memory", "blocks", "barriers"});

/// The memory of a copy: of its two ends, the kind that comes first here.
enum class Memory : std::uint8_t { pageable, managed, pinned, array, peer, device, unknown };
inline constexpr auto memory_names = std::to_array<std::string_view>(
    {"pageable", "managed", "pinned", "array", "peer", "device", "unknown"});

/// The least bytes of the copies in each class of sizes.
inline constexpr auto size_classes = std::to_array<std::uint64_t>(
    {0, 1'000, 10'000, 100'000, 1'000'000, 10'000'000, 100'000'000, 1'000'000'000});

inline Metric metric_named(std::string name, Combine combine) {
  return {.name = std::move(name),
          .source = std::string(gpu_source),
          .extent = Extent::visit,
          .combine = combine};
}

inline Metric least(std::size_t figure) {
  return metric_named("launch." + std::string(figure_names.at(figure)) + ".min", Combine::min);
}
inline Metric most(std::size_t figure) {
  return metric_named("launch." + std::string(figure_names.at(figure)) + ".max", Combine::max);
}

/// The sum over the launches of the occupancy times the nanoseconds.
inline Metric occupancy_by_time() { return metric_named("launch.occupancy_ns", Combine::sum); }

/// 1 if the limit held for any launch.
inline Metric limited_by(std::size_t limit) {
  return metric_named("launch.limit." + std::string(limit_names.at(limit)), Combine::max);
}

/// `sum` is `count`, `ns`, `bytes` or `untimed`.
inline Metric of_copies(std::size_t memory, std::size_t size_class, std::string_view sum) {
  return metric_named("copy." + std::string(memory_names.at(memory)) + '.' +
                          std::to_string(size_classes.at(size_class)) + '.' + std::string(sum),
                      Combine::sum);
}

}  // namespace sonde::model::launch
