// Rows for intervals that need not nest, and that may end on another thread. They stand in groups
// at the top of the tree, so they take no time from any region.
#pragma once

#include "core/node_store.hpp"
#include "core/recorder.hpp"

namespace sonde::core {

/// Thread-safe. The time of a row, or of a group, is the time in which any of its intervals was
/// open.
class Intervals {
 public:
  /// In place of a thread's number. A profile shows intervals as the main thread's.
  static constexpr std::size_t thread = std::numeric_limits<std::size_t>::max();

  Intervals(PathTable& paths, Changes& changes) : paths_(paths), nodes_(changes, thread) {}

  Interval begin(RowType type, std::string_view group, std::string_view name) {
    const Locking locking;
    const PathId group_path = paths_.intern({root_path, type, group});
    const PathId path = paths_.intern({group_path, type, name});
    const std::scoped_lock lock(mutex_);
    Row& group_row = row_at(group_path);
    Row& row = row_at(path);
    advance_to(Clock::now());
    if (path != group_path) enter(group_row);  // the two are one beyond the limit of paths
    if (enter(row)) ++surplus_;
    return {group_path, path, reached_};
  }

  void end(const Interval& interval) {
    const MarkedLock lock(mutex_);
    advance_to(Clock::now());
    const auto spent = static_cast<std::uint64_t>(reached_ - interval.start);
    Row& row = row_at(interval.path);
    row.node->visit_ticks.add(spent);
    if (leave(row)) --surplus_;
    if (interval.path != interval.group) leave(row_at(interval.group));
  }

  /// As NodeStore::take_delta(). With `is_last`, open intervals are marked as left open. Returns
  /// the time by which the visits of a row overlapped.
  Ticks take_delta(Ticks now, bool is_last, const NodeStore::DeltaSink& sink) {
    const std::scoped_lock lock(mutex_);
    advance_to(now);
    if (is_last) nodes_.mark_left_open(false);
    nodes_.take_delta(now, true, sink);
    return std::exchange(overlap_, 0);
  }

 private:
  struct Row {
    Node* node = nullptr;
    std::uint64_t open = 0;
  };

  Row& row_at(PathId path) {
    Row& row = rows_[path];
    if (row.node == nullptr) row.node = &nodes_.at(path, paths_.step(path));
    return row;
  }

  /// Each returns whether another interval of the row is open.
  bool enter(Row& row) {
    row.node->note_memory_in_use();
    row.node->visits.add(1);
    if (++row.open == 1) row.node->ticks_minus_start.add(-reached_);
    nodes_.note_changed(*row.node);
    return row.open > 1;
  }

  bool leave(Row& row) {
    row.node->note_memory_in_use();
    if (--row.open == 0) row.node->ticks_minus_start.add(reached_);
    nodes_.note_changed(*row.node);
    return row.open > 0;
  }

  /// Brings `overlap_` up to date.
  void advance_to(Ticks now) {
    if (now > reached_) overlap_ += surplus_ * (now - std::exchange(reached_, now));
  }

  PathTable& paths_;
  std::mutex mutex_;  ///< guards the members below; its holder is the owner of the nodes
  NodeStore nodes_;
  std::unordered_map<PathId, Row> rows_;
  std::int64_t surplus_ = 0;  ///< the open intervals beyond the first of each row
  Ticks overlap_ = 0;         ///< the time of the surplus intervals since the last delta
  Ticks reached_ = 0;
};

}  // namespace sonde::core
