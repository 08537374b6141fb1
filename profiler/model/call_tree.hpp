// One tree for all that is measured: each path is its parent and one more frame.
#pragma once

#include <memory>

#include "model/frame.hpp"
#include "model/interner.hpp"

namespace sonde::model {

using FrameId = std::uint32_t;
/// Paths are numbered in the order first seen, so a parent's number is below its children's.
using PathId = std::uint32_t;
/// The whole run. Its frame is a region without a name.
constexpr PathId root_path = 0;

/// Distinct frames, numbered in the order first seen. The texts of a frame that it returns stay in
/// place, and are followed by a zero.
class Frames {
 public:
  FrameId intern(const Frame& frame);
  std::optional<FrameId> find(const Frame& frame);
  [[nodiscard]] Frame operator[](FrameId id) const;
  [[nodiscard]] FrameKind kind(FrameId id) const { return frames_.values[id].kind; }
  [[nodiscard]] std::size_t size() const { return frames_.values.size(); }

  static auto fields(auto& self) { return std::tie(self.texts_.values, self.frames_.values); }

 private:
  struct Interned {
    std::uint32_t name, source, module, file, line, offset, function, detail;
    Roles roles;
    FrameKind kind;
    Direction direction;

    bool operator==(const Interned&) const = default;
  };

  static Interned interned(const Frame& frame, auto number_of_text);

  Interner<std::string, std::hash<std::string_view>> texts_;
  Interner<Interned, HashOfBytes> frames_;
};

/// Copies are cheap: they share their frames and paths until one of them is added to.
class CallTree {
 public:
  /// Only the root, and the same frames under the same numbers.
  [[nodiscard]] CallTree without_paths() const;

  /// Finds the path, or adds it.
  PathId add(PathId parent, FrameId frame);
  PathId add(PathId parent, const Frame& frame) { return add(parent, intern(frame)); }
  FrameId intern(const Frame& frame);
  std::optional<PathId> find(PathId parent, const Frame& frame);

  [[nodiscard]] PathId size() const { return static_cast<PathId>(paths_->values.size()); }
  [[nodiscard]] PathId parent(PathId path) const { return paths_->values[path].parent; }
  [[nodiscard]] FrameId frame_id(PathId path) const { return paths_->values[path].frame; }
  [[nodiscard]] FrameKind kind(PathId path) const { return frames_->kind(frame_id(path)); }
  [[nodiscard]] Frame operator[](PathId path) const { return (*frames_)[frame_id(path)]; }
  [[nodiscard]] const Frames& frames() const { return *frames_; }
  /// The paths that end in a row, without the root.
  [[nodiscard]] std::vector<PathId> rows() const;

  static auto fields(auto& self) { return std::tie(*self.frames_, self.paths_->values); }

 private:
  struct Path {
    PathId parent;
    FrameId frame;

    bool operator==(const Path&) const = default;
  };
  using Paths = Interner<Path, HashOfBytes>;

  std::shared_ptr<Frames> frames_ = std::make_shared<Frames>();
  std::shared_ptr<Paths> paths_ = std::make_shared<Paths>();
};

}  // namespace sonde::model
