// The process-wide numbering of paths of nested regions.
#pragma once

#include <cstdint>
#include <deque>
#include <mutex>
#include <string>
#include <string_view>
#include <unordered_map>

#include "model/limits.hpp"
#include "model/profile.hpp"

namespace sonde::core {

/// Paths are numbered in the order first visited, so a parent's number is below its children's.
using PathId = std::uint32_t;
constexpr PathId root_path = 0;

/// The last step of a path.
struct Step {
  PathId parent;
  model::RowKind kind;
  std::string_view name;

  bool operator==(const Step&) const = default;

  struct Hash {
    std::size_t operator()(const Step& step) const {
      return std::hash<std::string_view>{}(step.name) + step.parent * 0x9E3779B97F4A7C15U;
    }
  };
};

/// Thread-safe. Nothing is ever removed, and the names in the steps it returns stay valid and
/// are followed by a zero.
class PathTable {
 public:
  /// Beyond a limit, it is the path of a folded row under the same parent.
  PathId intern(Step step) {
    const std::scoped_lock lock(mutex_);
    if (const auto found = ids_.find(step); found != ids_.end()) return found->second;
    if (const std::string_view folded = excess_of(step); !folded.empty()) {
      if (model::limit::is_folded(steps_[step.parent].name)) return step.parent;
      step = {step.parent, model::RowKind::region, folded};
      if (const auto found = ids_.find(step); found != ids_.end()) return found->second;
    }
    name_bytes_ += step.name.size();
    depths_.push_back(depths_[step.parent] + 1);
    step.name = names_.emplace_back(step.name);
    steps_.push_back(step);
    return ids_[step] = static_cast<PathId>(steps_.size() - 1);
  }

  Step step(PathId path) const {
    const std::scoped_lock lock(mutex_);
    return steps_.at(path);
  }

  std::size_t size() const {
    const std::scoped_lock lock(mutex_);
    return steps_.size();
  }

 private:
  [[nodiscard]] std::string_view excess_of(const Step& step) const {
    namespace limit = model::limit;
    if (limit::is_folded(steps_[step.parent].name) || depths_[step.parent] + 1 >= limit::depth)
      return limit::too_deep;
    if (step.name.size() > limit::name_bytes) return limit::too_long;
    const bool is_full = steps_.size() > limit::paths || name_bytes_ > limit::all_name_bytes;
    return is_full ? limit::too_many : "";
  }

  mutable std::mutex mutex_;
  std::size_t name_bytes_ = 0;
  std::deque<std::uint32_t> depths_{0};
  std::deque<std::string> names_;
  std::deque<Step> steps_{Step{root_path, model::RowKind::region, ""}};
  std::unordered_map<Step, PathId, Step::Hash> ids_;
};

}  // namespace sonde::core
