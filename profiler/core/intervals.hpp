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

  Interval begin(RowType type, std::string_view group, std::string_view name);
  void end(const Interval& interval);

  /// As NodeStore::take_delta(). With `is_last`, open intervals are marked as left open. Returns
  /// the time by which the visits of a row overlapped.
  Ticks take_delta(Ticks now, bool is_last, const NodeStore::DeltaSink& sink);

 private:
  struct Row {
    Node* node = nullptr;
    std::uint64_t open = 0;
  };

  Row& row_at(PathId path);
  /// Each returns whether another interval of the row is open.
  bool enter(Row& row);
  bool leave(Row& row);
  /// Brings `overlap_` up to date.
  void advance_to(Ticks now);

  PathTable& paths_;
  std::mutex mutex_;  ///< guards the members below; its holder is the owner of the nodes
  NodeStore nodes_;
  std::unordered_map<PathId, Row> rows_;
  std::int64_t surplus_ = 0;  ///< the open intervals beyond the first of each row
  Ticks overlap_ = 0;         ///< the time of the surplus intervals since the last delta
  Ticks reached_ = 0;
};

}  // namespace sonde::core
