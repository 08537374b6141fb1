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
  /// Beyond a limit or the memory budget, it is the path of a folded row under the same parent.
  PathId intern(Step step);

  Step step(PathId path) const {
    const std::scoped_lock lock(mutex_);
    return entries_.at(path).step();
  }

  std::size_t size() const {
    const std::scoped_lock lock(mutex_);
    return entries_.size();
  }

 private:
  struct Entry {
    PathId parent = root_path;
    model::RowKind kind = model::RowKind::region;
    std::uint32_t depth = 0;
    std::string name;

    [[nodiscard]] Step step() const { return {parent, kind, name}; }
  };

  [[nodiscard]] std::string_view excess_of(const Step& step) const;

  mutable std::mutex mutex_;
  std::size_t name_bytes_ = 0;
  std::deque<Entry> entries_ = std::deque<Entry>(1);
  std::unordered_map<Step, PathId, Step::Hash> ids_;
};

}  // namespace sonde::core
