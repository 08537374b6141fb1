// The process-wide numbering of paths of nested rows.
#pragma once

#include <mutex>

#include "model/limits.hpp"
#include "model/profile.hpp"

namespace sonde::core {

using model::FrameKind;
using model::PathId;
using model::root_path;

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

  [[nodiscard]] std::uint32_t bits() const { return std::bit_cast<std::uint32_t>(*this); }
  bool operator==(RowType other) const { return bits() == other.bits(); }

  FrameKind kind;
  std::uint8_t source;  ///< its row in the table of sources plus 1, or 0 for the program
  model::Roles roles;   ///< beyond those that model::with_known_roles() gives
};

/// The last step of a path.
struct Step {
  PathId parent;
  RowType type;
  std::string_view name;

  bool operator==(const Step&) const = default;

  struct Hash {
    std::size_t operator()(const Step& step) const {
      return std::hash<std::string_view>{}(step.name) + step.parent;
    }
  };
};

/// Any thread may call each function. Nothing is ever removed, and the names that it returns stay
/// valid and are followed by a zero.
class PathTable {
 public:
  /// Beyond a limit or the memory budget, it is the path of a folded row under the same parent.
  PathId intern(Step step);
  Step step(PathId path) const;
  model::Frame frame(PathId path) const;
  std::size_t size() const;

 private:
  [[nodiscard]] std::string_view excess_of(const Step& step) const;

  mutable std::mutex mutex_;  ///< guards the members below
  model::CallTree tree_;
  std::deque<std::pair<RowType, std::uint32_t>> types_and_depths_{{RowType(FrameKind::region), 0}};
  std::size_t name_bytes_ = 0;
};

}  // namespace sonde::core
