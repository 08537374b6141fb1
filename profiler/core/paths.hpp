// The process-wide numbering of paths of nested regions.
#pragma once

#include <cstdint>
#include <deque>
#include <mutex>
#include <string>
#include <string_view>
#include <unordered_map>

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
  PathId intern(Step step) {
    const std::scoped_lock lock(mutex_);
    if (const auto found = ids_.find(step); found != ids_.end()) return found->second;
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
  mutable std::mutex mutex_;
  std::deque<std::string> names_;
  std::deque<Step> steps_{Step{root_path, model::RowKind::region, ""}};
  std::unordered_map<Step, PathId, Step::Hash> ids_;
};

}  // namespace sonde::core
