// What one manager has measured, over all the spans between its starts and stops.
#pragma once

#include "core/intervals.hpp"
#include "core/listeners.hpp"
#include "core/trace.hpp"
#include "core/traffic.hpp"

namespace sonde::core {

struct Mismatches {
  std::uint64_t count = 0;
  std::string first;
};

/// What happened in the process between two deltas, apart from the trees.
struct ProcessDelta {
  Mismatches mismatches;
  model::Peaks peaks{};
  model::Omissions omissions;
};

struct Findings {
  std::optional<GpuFindings> gpu;
  SampleFindings samples;
};

/// One thread's share of a recording.
struct ThreadTotals {
  PathTotals paths;
  std::map<Peer, model::Amounts> traffic;
};

/// The Process writes a running recording under its lock, on whichever thread takes a delta.
class Recording {
 public:
  void add(const ProcessDelta& delta);

  /// Merges the trees and the findings into one tree. Throws std::bad_alloc if it is spoiled.
  [[nodiscard]] model::Profile profile(const PathTable& paths, double ns_per_tick, Findings found,
                                       int rank) const;

  model::Needs needs = 0;
  Progress progress;
  Ticks last_delta = 0;  ///< the time of the last delta while the recording ran
  std::map<std::size_t, ThreadTotals> threads;  ///< by number, or Intervals::thread
  std::vector<Span> spans;                      ///< kept if it needs events
  bool is_spoiled = false;  ///< for lack of memory, it misses a delta or the moment of a start

 private:
  ProcessDelta total_;
};

}  // namespace sonde::core
