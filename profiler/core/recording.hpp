// What one manager has measured, over all the spans between its starts and stops.
#pragma once

#include "core/gpu_source.hpp"
#include "core/lane.hpp"

namespace sonde::core {

struct Mismatches {
  std::uint64_t count = 0;
  std::string first;
};

/// Everything that happened in the process between two harvests.
struct Harvest {
  Ticks elapsed = 0;
  std::vector<std::vector<Usage>> lanes;
  Mismatches mismatches;
};

class Recording {
 public:
  void add(const Harvest& harvest);

  /// Merges the lanes, and the GPU's findings if there are any, into one tree.
  [[nodiscard]] model::Profile profile(const PathTable& paths, double ns_per_tick,
                                       const std::optional<GpuFindings>& gpu) const;

 private:
  Harvest total_;
};

}  // namespace sonde::core
