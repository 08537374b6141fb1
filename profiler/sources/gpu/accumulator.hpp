// The sums of the GPU work that one listener has heard.
#pragma once

#include "sources/gpu/gaps.hpp"
#include "sources/gpu/interval_union.hpp"
#include "sources/gpu/launch_table.hpp"

namespace sonde::gpu {

/// What few launches have, and so is kept apart from the launch table.
struct LaunchExtras {
  std::vector<core::LongHostVisit> long_visits;
  std::optional<KernelCounts> counts;  ///< stand in for the times, which the record then lacks
};

/// Not thread-safe: Attribution's lock guards each accumulator.
struct GpuAccumulator {
  void add(core::PathId path, const Record& record, const LaunchExtras& extras, ParentOf parent_of);
  /// The GPU may have run work that has no record, so its gaps are unknown from now on.
  void note_hidden_work(const char* omission);
  [[nodiscard]] bool knows_gaps() const {
    return gaps.is_reliable() && dropped == 0 && overdue == 0;
  }

  std::map<core::PathId, std::map<Activity, Totals>> work;
  bool tracks_busy_time = false;
  std::map<core::PathId, IntervalUnion> busy;  ///< the work at or below each path
  Gaps gaps;
  model::Omissions omissions;
  std::uint64_t dropped = 0;    ///< records that were never delivered
  std::uint64_t invalid = 0;    ///< records that count, but have no usable times
  std::uint64_t unmatched = 0;  ///< records whose launch is unknown
  std::uint64_t overdue = 0;    ///< launches that have no record; only a final read counts them
  bool is_tracing = false;
};

}  // namespace sonde::gpu
