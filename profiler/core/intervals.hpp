// Rows for intervals that need not nest, and that may end on another thread. They stand in groups
// at the top of the tree, so they take no time from any region.
#pragma once

#include "core/node.hpp"
#include "core/recorder.hpp"

namespace sonde::core {

/// Thread-safe. The time of a row, or of a group, is that in which any of its intervals was open.
class Intervals {
 public:
  explicit Intervals(PathTable& paths) : paths_(paths) {}

  Interval begin(model::RowKind kind, std::string_view group, std::string_view name);
  void end(const Interval& interval);

  /// As ThreadTree::delta. Adds to `omissions` the time by which the visits of a row overlapped.
  std::vector<Usage> take_delta(Ticks now, bool is_last, model::Omissions& omissions);

 private:
  struct Row {
    Node node;
    std::uint64_t open = 0;
  };

  Row& row_at(PathId path);
  /// Returns whether another interval of the row is open.
  static bool enter(Row& row, Ticks now);
  static bool leave(Row& row, Ticks now);
  /// Brings `overlap_` up to date.
  void advance_to(Ticks now);

  PathTable& paths_;
  std::mutex mutex_;
  std::deque<Row> rows_;
  std::unordered_map<PathId, Row*> by_path_;
  std::int64_t surplus_ = 0;  ///< the open intervals beyond the first of each row
  Ticks overlap_ = 0;         ///< their time since the last delta
  Ticks reached_ = 0;
};

}  // namespace sonde::core
