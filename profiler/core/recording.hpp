// What one manager has measured, over all the spans between its starts and stops.
#pragma once

#include "core/collector.hpp"
#include "core/intervals.hpp"
#include "core/trace.hpp"
#include "core/traffic.hpp"

namespace sonde::core {

/// One thread's share of a recording.
struct ThreadTotals {
  PathTotals paths;
  std::map<Peer, model::Amounts> traffic;
};

/// The Process writes a running recording under its lock, on whichever thread takes a delta.
struct Recording {
  /// Merges the threads into one tree, to which `collect` adds the figures of the collectors.
  /// Throws std::bad_alloc if the recording is spoiled.
  [[nodiscard]] model::Profile profile(const PathTable& paths, const model::Metrics& metrics,
                                       int rank,
                                       const std::function<void(ProfileBuilder&)>& collect) const;

  model::Features needs = 0;
  Progress progress;
  Ticks last_delta = 0;  ///< the time of the last delta while the recording ran
  std::map<std::size_t, ThreadTotals> threads;  ///< by number, or Intervals::thread
  std::vector<Span> spans;                      ///< kept if it needs events
  bool is_spoiled = false;  ///< for lack of memory, it misses a delta or the moment of a start
  model::Caveats caveats;
  Peaks peaks{};
  std::map<std::pair<PathId, model::MetricId>, double> metered;
};

}  // namespace sonde::core
