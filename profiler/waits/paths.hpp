// The paths of one part's events, and the labels that its time is booked under.
#pragma once

#include "model/waits.hpp"

namespace sonde::waits {

using model::FrameId;
using model::FrameKind;
using model::PathId;

constexpr std::uint64_t mixed(std::uint64_t hash, std::uint64_t more) {
  hash = (hash ^ hash >> 29U) * 0xBF58476D1CE4E5B9U + more + 1;
  hash = (hash ^ hash >> 32U) * 0x9E3779B97F4A7C15U;
  return hash ^ hash >> 31U;
}

/// A path, and which of the three kinds of time that go with it.
class Label {
 public:
  enum Side : std::uint32_t {
    own,     ///< in the row itself
    before,  ///< in its parent, on the way to it. That tells apart the work of a program with no
             ///< regions
    step,    ///< in a visit that has a step, apart from waiting
    sides,
  };

  constexpr Label() = default;
  constexpr Label(PathId path, Side side) : number_(path * sides + side) {}
  [[nodiscard]] constexpr PathId path() const { return number_ / sides; }
  [[nodiscard]] constexpr Side side() const { return static_cast<Side>(number_ % sides); }
  [[nodiscard]] constexpr std::uint32_t number() const { return number_; }
  /// The row that the time is spent in.
  [[nodiscard]] PathId row(const model::CallTree& tree) const {
    return side() == before ? tree.parent(path()) : path();
  }
  auto operator<=>(const Label&) const = default;

 private:
  std::uint32_t number_ = 0;
};

class Paths {
 public:
  struct Facts {
    FrameKind kind = FrameKind::region;
    model::Roles roles = 0;
    bool is_mpi = false;
    PathId parent = model::root_path;
    std::uint64_t hash = 1;      ///< equal in all parts
    std::uint64_t function = 0;  ///< a hash of its parent, its kind and the function that calls it
    std::uint64_t team = 0;      ///< the hash of the innermost parallel region, or 0
  };

  FrameId intern(const model::Frame& frame) { return tree_.intern(frame); }
  PathId child(PathId parent, FrameId frame) {
    Recent& recent = recent_[(parent * 61 + frame) % most_recent];
    if (recent.child == model::root_path || recent.parent != parent || recent.frame != frame)
      recent = {parent, frame, look_up(parent, frame)};
    return recent.child;
  }

  [[nodiscard]] const Facts& operator[](PathId path) const { return facts_[path]; }
  [[nodiscard]] const model::CallTree& tree() const { return tree_; }
  [[nodiscard]] std::size_t labels() const { return facts_.size() * Label::sides; }

  /// The same in all parts.
  [[nodiscard]] std::uint64_t key(Label label) const {
    return facts_[label.path()].hash + label.side();
  }
  [[nodiscard]] std::uint64_t family(Label label) const;
  [[nodiscard]] model::Activity::Kind kind(Label label) const;
  /// With no figures yet.
  [[nodiscard]] model::Activity activity(Label label) const;

 private:
  static constexpr std::size_t most_recent = 1024;
  struct Recent {
    PathId parent = 0;
    FrameId frame = 0;
    PathId child = model::root_path;
  };

  PathId look_up(PathId parent, FrameId frame);

  model::CallTree tree_;
  std::vector<Recent> recent_ = std::vector<Recent>(most_recent);
  std::vector<Facts> facts_ = std::vector<Facts>(1);
};

}  // namespace sonde::waits
