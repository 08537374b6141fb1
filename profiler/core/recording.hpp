// What one manager has measured, over all the spans between its starts and stops.
#pragma once

#include "core/lane.hpp"
#include "core/listeners.hpp"
#include "core/trace.hpp"

namespace sonde::core {

struct Mismatches {
  std::uint64_t count = 0;
  std::string first;
};

/// What happened in the process between two harvests, apart from the lanes.
struct Harvest {
  Ticks elapsed = 0;
  Mismatches mismatches;
  model::Peaks peaks{};
  model::Omissions omissions;
  std::vector<Usage> intervals{};  ///< always in the same order
};

struct Findings {
  std::optional<GpuFindings> gpu;
  SampleFindings samples;
};

class Recording {
 public:
  void add(const Harvest& harvest);
  LaneHarvest& total_of_lane(std::size_t lane);

  /// Merges the lanes and the findings into one tree. Throws std::bad_alloc if it is spoiled.
  [[nodiscard]] model::Profile profile(const PathTable& paths, double ns_per_tick, Findings found,
                                       int rank) const;

  model::Needs needs = 0;
  std::vector<Span> spans;  ///< kept if it needs events
  bool is_spoiled = false;  ///< for lack of memory, it misses a harvest or the moment of a start

 private:
  Harvest total_;
  std::vector<LaneHarvest> lanes_;
};

}  // namespace sonde::core
