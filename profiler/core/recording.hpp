// What one manager has measured, over all the spans between its starts and stops.
#pragma once

#include "core/collector.hpp"
#include "core/intervals.hpp"
#include "core/trace.hpp"

namespace sonde::core {

/// Where a recording stood at its last delta.
struct Progress {
  Ticks elapsed = 0;  ///< the recording's clock, which stands still while the recording is stopped
  Peaks memory_in_use{};
};

/// One recording's sums for the paths that one thread has been on while the recording ran.
class PathTotals {
 public:
  void add(const Totals& delta, const Details& details, const Progress& progress) {
    Totals* const known = find(delta.path);
    Totals& totals = known != nullptr ? *known : totals_.emplace_back(Totals{delta.path});
    if (totals.is_open) totals.ticks += progress.elapsed;
    if (delta.is_open) totals.ticks -= progress.elapsed;
    totals.is_open = delta.is_open;
    totals.left_open = totals.left_open || delta.left_open;
    totals.ticks += delta.ticks;
    totals.visits += delta.visits;
    totals.visit_ticks.merge(delta.visit_ticks);
    if (details == Details{}) return;
    Details& sum = details_[delta.path];
    sum.iterations += details.iterations;
    raise_to(sum.peaks, details.peaks);
    model::add_to(sum.amounts, details.amounts);
    model::add_to(sum.sums, details.sums);
    for (const model::Block& block : details.blocks) append_block(sum.blocks, block);
  }

  /// For a path that was entered or left while the recording was stopped.
  void set_open(PathId path, bool is_open, const Progress& progress) {
    const Totals* const known = find(path);
    if (is_open == (known != nullptr && known->is_open)) return;
    Details details;
    if (!is_open) details.peaks = progress.memory_in_use;  // it was open at the stop
    add({path, is_open}, details, progress);
  }

  /// Calls `visit(totals, details)` for each path with time or visits. Open paths count up to
  /// `progress`.
  void for_each(const Progress& progress, auto visit) const {
    for (Totals totals : totals_) {
      const auto found = details_.find(totals.path);
      Details details = found != details_.end() ? found->second : Details{};
      if (totals.is_open) raise_to(details.peaks, progress.memory_in_use);
      totals.ticks = std::max<Ticks>(totals.ticks + (totals.is_open ? progress.elapsed : 0), 0);
      if (totals.ticks > 0 || totals.visits > 0) visit(totals, std::move(details));
    }
  }

 private:
  Totals* find(PathId path) {
    index_.extend_to(totals_.size(), [&](std::uint32_t id) { return totals_[id].path; });
    const auto found =
        index_.find(path, [&](std::uint32_t id) { return totals_[id].path == path; });
    return found ? &totals_[*found] : nullptr;
  }

  std::deque<Totals> totals_;  ///< the ticks of an open path are less the recording's clock
  model::FlatIndex index_;
  std::unordered_map<PathId, Details> details_;
};

/// Another process's world rank, and whether the bytes came from it rather than went to it.
using Peer = std::pair<int, bool>;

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
  std::map<std::pair<PathId, model::MetricId>, double> metered;  ///< of meters and of readings
};

}  // namespace sonde::core
