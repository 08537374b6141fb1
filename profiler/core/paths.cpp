#include "core/paths.hpp"

#include "core/memory_budget.hpp"

namespace sonde::core {

PathId PathTable::intern(Step step) {
  const std::scoped_lock lock(mutex_);
  if (const auto found = ids_.find(step); found != ids_.end()) return found->second;
  if (const std::string_view folded = excess_of(step); !folded.empty()) {
    if (model::limit::is_folded(entries_[step.parent].name)) return step.parent;
    step = {step.parent, model::RowKind::region, folded};
    if (const auto found = ids_.find(step); found != ids_.end()) return found->second;
  }
  const auto path = static_cast<PathId>(entries_.size());
  entries_.push_back(
      {step.parent, step.kind, entries_[step.parent].depth + 1, std::string(step.name)});
  try {
    ids_.emplace(entries_.back().step(), path);
  } catch (const std::bad_alloc&) {
    entries_.pop_back();
    throw;
  }
  name_bytes_ += step.name.size();
  constexpr std::size_t bytes_in_map = 64;
  constexpr std::size_t bytes_in_report = 3300;  // in a table file, the format that takes the most
  constexpr std::size_t copies_of_name = 8;
  memory_budget::note_taken(sizeof(Entry) + bytes_in_map + step.name.size(),
                            bytes_in_report + copies_of_name * step.name.size());
  return path;
}

std::string_view PathTable::excess_of(const Step& step) const {
  namespace limit = model::limit;
  const Entry& parent = entries_[step.parent];
  if (limit::is_folded(parent.name) || parent.depth + 1 >= limit::depth) return limit::too_deep;
  if (step.name.size() > limit::name_bytes) return limit::too_long;
  const bool is_full = entries_.size() > limit::paths || name_bytes_ > limit::all_name_bytes;
  return is_full || !memory_budget::may_grow() ? limit::too_many : "";
}

}  // namespace sonde::core
