// What one manager has measured, over all the spans between its starts and stops.
#pragma once

#include "core/listeners.hpp"
#include "core/thread_tree.hpp"
#include "core/trace.hpp"

namespace sonde::core {

struct Mismatches {
  std::uint64_t count = 0;
  std::string first;
};

/// What happened in the process between two deltas, apart from the trees.
struct ProcessDelta {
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
  void add(const ProcessDelta& delta);
  ThreadDelta& total_of_tree(std::size_t tree);

  /// Merges the trees and the findings into one tree. Throws std::bad_alloc if it is spoiled.
  [[nodiscard]] model::Profile profile(const PathTable& paths, double ns_per_tick, Findings found,
                                       int rank) const;

  model::Needs needs = 0;
  std::vector<Span> spans;  ///< kept if it needs events
  bool is_spoiled = false;  ///< for lack of memory, it misses a delta or the moment of a start

 private:
  ProcessDelta total_;
  std::vector<ThreadDelta> trees_;
};

}  // namespace sonde::core
