#include "core/intervals.hpp"

#include <utility>

#include "core/guest.hpp"

namespace sonde::core {

Intervals::Row& Intervals::row_at(PathId path) {
  Row& row = rows_[path];
  if (row.node == nullptr) row.node = &nodes_.at(path, paths_.step(path));
  return row;
}

bool Intervals::enter(Row& row) {
  row.node->note_memory_in_use();
  row.node->visits.add(1);
  if (++row.open == 1) row.node->ticks_minus_start.add(-reached_);
  nodes_.note_changed(*row.node);
  return row.open > 1;
}

bool Intervals::leave(Row& row) {
  row.node->note_memory_in_use();
  if (--row.open == 0) row.node->ticks_minus_start.add(reached_);
  nodes_.note_changed(*row.node);
  return row.open > 0;
}

void Intervals::advance_to(Ticks now) {
  if (now > reached_) overlap_ += surplus_ * (now - std::exchange(reached_, now));
}

Interval Intervals::begin(RowType type, std::string_view group, std::string_view name) {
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

void Intervals::end(const Interval& interval) {
  const Locking locking;
  const std::scoped_lock lock(mutex_);
  advance_to(Clock::now());
  const auto spent = static_cast<std::uint64_t>(reached_ - interval.start);
  Row& row = row_at(interval.path);
  row.node->visit_ticks.add(spent);
  if (leave(row)) --surplus_;
  if (interval.path != interval.group) leave(row_at(interval.group));
}

Ticks Intervals::take_delta(Ticks now, bool is_last, const NodeStore::DeltaSink& sink) {
  const std::scoped_lock lock(mutex_);
  advance_to(now);
  if (is_last) nodes_.mark_left_open(false);
  nodes_.take_delta(now, true, sink);
  return std::exchange(overlap_, 0);
}

}  // namespace sonde::core
