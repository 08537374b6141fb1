#include "model/call_tree.hpp"

namespace sonde::model {
namespace {

template <class T>
T& unshared(std::shared_ptr<T>& value) {
  if (value.use_count() > 1) value = std::make_shared<T>(*value);
  return *value;
}

}  // namespace

Frames::Interned Frames::interned(const Frame& frame, auto number_of_text) {
  const auto number = [&](std::string_view text) {
    return text.empty() ? 0 : number_of_text(text);
  };
  const auto& [module, file, line, offset, function] = frame.location;
  return {number(frame.name),
          number(frame.source),
          number(module),
          number(file),
          line,
          offset,
          number(function),
          number(frame.detail),
          frame.roles,
          frame.kind,
          frame.direction};
}

FrameId Frames::intern(const Frame& frame) {
  return frames_.intern(interned(frame, [&](auto text) { return texts_.intern(text); }));
}

std::optional<FrameId> Frames::find(const Frame& frame) {
  return frames_.find(interned(frame, [&](auto text) { return texts_.find(text).value_or(~0U); }));
}

Frame Frames::operator[](FrameId id) const {
  const auto text = [&](std::uint32_t number) -> std::string_view {
    return number == 0 ? "" : std::string_view(texts_.values[number]);
  };
  const Interned& one = frames_.values[id];
  const Location location{text(one.module), text(one.file), one.line, one.offset,
                          text(one.function)};
  return {one.kind,      text(one.name), text(one.source), one.roles,
          one.direction, location,       text(one.detail)};
}

CallTree CallTree::without_paths() const {
  CallTree tree;
  tree.frames_ = frames_;
  return tree;
}

PathId CallTree::add(PathId parent, FrameId frame) {
  return unshared(paths_).intern(Path{parent, frame});
}

FrameId CallTree::intern(const Frame& frame) { return unshared(frames_).intern(frame); }

std::optional<PathId> CallTree::find(PathId parent, const Frame& frame) {
  const std::optional<FrameId> id = unshared(frames_).find(frame);
  return id ? unshared(paths_).find(Path{parent, *id}) : std::nullopt;
}

std::vector<PathId> CallTree::rows() const {
  std::vector<PathId> found;
  for (PathId path = 1; path < size(); ++path) {
    if (is_row(kind(path))) found.push_back(path);
  }
  return found;
}

}  // namespace sonde::model
