#include "core/paths.hpp"

#include "core/memory_budget.hpp"

namespace sonde::core {
namespace {

model::Frame frame_of(const Step& step) {
  const auto [kind, source, roles] = step.type;
  return model::with_known_roles(
      {kind, step.name, source == 0 ? "" : model::source_table[source - 1].name, roles});
}

}  // namespace

PathId PathTable::intern(Step step) {
  const std::scoped_lock lock(mutex_);
  if (const std::string_view folded = excess_of(step); !folded.empty()) {
    if (const auto known = tree_.find(step.parent, frame_of(step))) return *known;
    if (model::limit::is_folded(tree_[step.parent].name)) return step.parent;
    step = {step.parent, FrameKind::region, folded};
  }
  const PathId next = tree_.size();
  types_and_depths_.resize(next + 1, types_and_depths_[0]);  // first, in case memory runs out
  const PathId path = tree_.add(step.parent, frame_of(step));
  if (path != next) return path;
  types_and_depths_[path] = {step.type, types_and_depths_[step.parent].second + 1};
  name_bytes_ += step.name.size();
  constexpr std::size_t bytes_in_table = 100;
  constexpr std::size_t bytes_in_report = 700;  // in a web page, the output that takes the most
  constexpr std::size_t copies_of_name = 8;
  memory_budget::note_taken(bytes_in_table + step.name.size(),
                            bytes_in_report + copies_of_name * step.name.size());
  return path;
}

Step PathTable::step(PathId path) const {
  const std::scoped_lock lock(mutex_);
  return {tree_.parent(path), types_and_depths_[path].first, tree_[path].name};
}

model::Frame PathTable::frame(PathId path) const { return frame_of(step(path)); }

std::size_t PathTable::size() const {
  const std::scoped_lock lock(mutex_);
  return tree_.size();
}

std::string_view PathTable::excess_of(const Step& step) const {
  namespace limit = model::limit;
  if (limit::is_folded(tree_[step.parent].name) ||
      types_and_depths_[step.parent].second + 1 >= limit::depth)
    return limit::too_deep;
  if (step.name.size() > limit::name_bytes) return limit::too_long;
  const bool is_full = tree_.size() > limit::paths || name_bytes_ > limit::all_name_bytes;
  return is_full || !memory_budget::may_grow() ? limit::too_many : "";
}

}  // namespace sonde::core
