// What happened on a thread's paths over some time: in one delta, or summed up for a recording.
#pragma once

#include <unordered_map>

#include "core/active_features.hpp"
#include "core/paths.hpp"

namespace sonde::core {

/// What every path has.
struct Totals {
  PathId path = root_path;
  bool is_open = false;  ///< its time goes on with the clock, until a delta says otherwise
  bool left_open = false;
  Ticks ticks = 0;  ///< in a delta: beyond what the clock has given to an open path, so of any sign
  std::uint64_t visits = 0;
  model::Range visit_ticks{};

  bool operator==(const Totals&) const = default;
};

/// What few paths have.
struct Details {
  std::uint64_t iterations = 0;
  Peaks peaks{};
  std::map<model::MetricId, model::Amounts> amounts;
  std::map<model::MetricId, double> sums;
  std::vector<model::Block> blocks;  ///< timed in ticks

  bool operator==(const Details&) const = default;
};

/// Appends a block. If that makes too many, it joins them in pairs and returns true.
bool append_block(std::vector<model::Block>& blocks, model::Block block);

/// Where a recording stood at its last delta.
struct Progress {
  Ticks elapsed = 0;  ///< the recording's clock, which stands still while the recording is stopped
  Peaks memory_in_use{};
};

/// One recording's sums for the paths that one thread has been on while the recording ran.
class PathTotals {
 public:
  void add(const Totals& delta, const Details& details, const Progress& progress);
  /// For a path that was entered or left while the recording was stopped.
  void set_open(PathId path, bool is_open, const Progress& progress);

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
  Totals* find(PathId path);

  std::deque<Totals> totals_;  ///< the ticks of an open path are less the recording's clock
  model::FlatIndex index_;
  std::unordered_map<PathId, Details> details_;
};

}  // namespace sonde::core
