// The process-wide numbering of paths of nested rows.
#pragma once

#include "core/memory_budget.hpp"
#include "model/limits.hpp"
#include "model/profile.hpp"

namespace sonde::core {

using model::FrameKind;
using model::PathId;
using model::root_path;

/// Stands for one stack of callers; see CallSites.
using SiteId = std::uint32_t;
constexpr SiteId no_site = 0;

/// All of a row's frame but its name, in one word for the hot path to compare.
struct RowType {
  consteval RowType(FrameKind its_kind, std::string_view its_source = "",
                    model::Roles its_roles = 0)
      : kind(its_kind),
        source(static_cast<std::uint8_t>(
            its_source.empty() ? 0 : 1 + std::countr_zero(model::feature_of(its_source)))),
        roles(its_roles) {
    if (source > model::source_table.size()) throw "the table of sources has no such row";
  }

  [[nodiscard]] std::uint64_t bits() const { return std::bit_cast<std::uint64_t>(*this); }
  bool operator==(RowType other) const { return bits() == other.bits(); }

  FrameKind kind;
  std::uint8_t source;  ///< its row in the table of sources plus 1, or 0 for the program
  model::Roles roles;   ///< beyond those that model::with_known_roles() gives
  SiteId site = no_site;
};

/// The last step of a path.
struct Step {
  PathId parent;
  RowType type;
  std::string_view name;

  bool operator==(const Step&) const = default;

  struct Hash {
    std::size_t operator()(const Step& step) const {
      return std::hash<std::string_view>{}(step.name) + step.parent +
             1021 * std::size_t{step.type.site};
    }
  };
};

/// Any thread may call each function. Nothing is ever removed, and the names that it returns stay
/// valid and are followed by a zero.
class PathTable {
 public:
  /// Beyond a limit or the memory budget, it is the path of a folded row under the same parent.
  PathId intern(Step step) {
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
    has_sites_ = has_sites_ || step.type.site != no_site;
    name_bytes_ += step.name.size();
    constexpr std::size_t bytes_in_table = 100;
    constexpr std::size_t bytes_in_report = 700;  // in a web page, the output that takes the most
    constexpr std::size_t copies_of_name = 8;
    memory_budget::note_taken(bytes_in_table + step.name.size(),
                              bytes_in_report + copies_of_name * step.name.size());
    return path;
  }

  Step step(PathId path) const {
    const std::scoped_lock lock(mutex_);
    return {tree_.parent(path), types_and_depths_[path].first, tree_[path].name};
  }

  /// Without its call site.
  model::Frame frame(PathId path) const {
    model::Frame found = frame_of(step(path));
    found.location = {};
    return found;
  }
  [[nodiscard]] bool has_sites() const {
    const std::scoped_lock lock(mutex_);
    return has_sites_;
  }
  PathId parent(PathId path) const {
    const std::scoped_lock lock(mutex_);
    return tree_.parent(path);
  }
  /// The copy shares nothing with the table, whose names must stay in place as it grows.
  void copy_to(model::CallTree& tree) const {
    const std::scoped_lock lock(mutex_);
    model::CallTree::fields(tree) = model::CallTree::fields(tree_);
  }

  std::size_t size() const {
    const std::scoped_lock lock(mutex_);
    return tree_.size();
  }

 private:
  /// The call site stands in the place of the offset, which keeps the paths of two sites apart.
  static model::Frame frame_of(const Step& step) {
    const auto [kind, source, roles, site] = step.type;
    return model::with_known_roles(
        {.kind = kind,
         .name = step.name,
         .source = source == 0 ? "" : model::source_table[source - 1].name,
         .roles = roles,
         .location = {.offset = site}});
  }

  [[nodiscard]] std::string_view excess_of(const Step& step) const {
    namespace limit = model::limit;
    if (limit::is_folded(tree_[step.parent].name) ||
        types_and_depths_[step.parent].second + 1 >= limit::depth)
      return limit::too_deep;
    if (step.name.size() > limit::name_bytes) return limit::too_long;
    const bool is_full = tree_.size() > limit::paths || name_bytes_ > limit::all_name_bytes;
    return is_full || !memory_budget::may_grow() ? limit::too_many : "";
  }

  mutable std::mutex mutex_;  ///< guards the members below
  model::CallTree tree_;
  std::deque<std::pair<RowType, std::uint32_t>> types_and_depths_{{RowType(FrameKind::region), 0}};
  std::size_t name_bytes_ = 0;
  bool has_sites_ = false;
};

}  // namespace sonde::core
