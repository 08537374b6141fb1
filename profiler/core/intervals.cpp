#include "core/intervals.hpp"

#include <utility>

#include "core/guest.hpp"

namespace sonde::core {

Intervals::Row& Intervals::row_at(PathId path) {
  Row*& row = by_path_[path];
  if (row == nullptr) {
    row = &rows_.emplace_back();
    row->node.path = path;
  }
  return *row;
}

bool Intervals::enter(Row& row, Ticks now) {
  row.node.note_memory_in_use();
  row.node.visits.add(1);
  if (row.open++ > 0) return true;
  row.node.ticks_minus_start.add(-now);
  return false;
}

bool Intervals::leave(Row& row, Ticks now) {
  row.node.note_memory_in_use();
  if (--row.open > 0) return true;
  row.node.ticks_minus_start.add(now);
  return false;
}

void Intervals::advance_to(Ticks now) {
  if (now > reached_) overlap_ += surplus_ * (now - std::exchange(reached_, now));
}

Interval Intervals::begin(model::RowKind kind, std::string_view group, std::string_view name) {
  const Locking locking;
  const PathId group_path = paths_.intern({root_path, kind, group});
  const PathId path = paths_.intern({group_path, kind, name});
  const std::scoped_lock lock(mutex_);
  Row& group_row = row_at(group_path);
  Row& row = row_at(path);
  advance_to(Clock::now());
  if (path != group_path) enter(group_row, reached_);  // they are one beyond the limit of paths
  if (enter(row, reached_)) ++surplus_;
  return {group_path, path, reached_};
}

void Intervals::end(const Interval& interval) {
  const Locking locking;
  const std::scoped_lock lock(mutex_);
  advance_to(Clock::now());
  const auto spent = static_cast<std::uint64_t>(reached_ - interval.start);
  Row& row = row_at(interval.path);
  row.node.visit_ticks.add(spent);
  if (leave(row, reached_)) --surplus_;
  if (interval.path != interval.group) leave(row_at(interval.group), reached_);
}

std::vector<Usage> Intervals::take_delta(Ticks now, bool is_last, model::Omissions& omissions) {
  const std::scoped_lock lock(mutex_);
  advance_to(now);
  if (overlap_ > 0) {
    omissions[{
        0, "Seconds by which ranges or sections of one name overlapped, and that count once"}] +=
        static_cast<double>(std::exchange(overlap_, 0)) * Clock::ns_per_tick() / 1e9;
  }
  std::vector<Usage> fresh;
  fresh.reserve(rows_.size());
  for (Row& row : rows_) {
    const bool is_group = paths_.step(row.node.path).parent == root_path;
    fresh.push_back(row.node.take_delta(reached_, is_last && !is_group));
  }
  return fresh;
}

}  // namespace sonde::core
