#include "waits/paths.hpp"

#include "analysis/call_sites.hpp"
#include "analysis/kernel_names.hpp"

namespace sonde::waits {

using Kind = model::Activity::Kind;

PathId Paths::look_up(PathId parent, FrameId frame) {
  const PathId path = tree_.add(parent, frame);
  if (path == facts_.size()) {
    const model::Frame added = tree_[path];
    const model::Location& at = added.location;
    const std::hash<std::string_view> hash_of;
    const std::uint64_t caller = mixed(facts_[parent].hash, hash_of(at.function));
    const std::uint64_t function = mixed(caller, static_cast<std::uint64_t>(added.kind));
    std::uint64_t hash = mixed(function, std::uint64_t{at.line} << 32U | at.offset);
    for (const std::string_view text : {added.title(), added.detail, at.file})
      hash = mixed(hash, hash_of(text));
    facts_.push_back({added.kind, added.roles, added.is_mpi_call(), parent, hash, function,
                      added.kind == FrameKind::parallel ? hash : facts_[parent].team});
  }
  return path;
}

std::uint64_t Paths::family(Label label) const {
  const Facts& path = facts_[label.path()];
  const bool is_lock = path.kind == FrameKind::barrier && (path.roles & model::role::wait) != 0;
  if (label.side() == Label::step && (is_lock || is_call(path.kind))) return ~path.function;
  if (const std::uint64_t team = facts_[label.row(tree_)].team; team != 0) return team;
  return label.side() == Label::before ? path.function : path.hash;
}

Kind Paths::kind(Label label) const {
  const Facts& path = facts_[label.path()];
  if (label.side() == Label::before) return Kind::work;
  if (path.is_mpi) return Kind::mpi;
  if (path.kind == FrameKind::gpu_call) return Kind::gpu_call;
  if (is_gpu_work(path.kind)) return label.side() == Label::own ? Kind::gpu_work : Kind::gpu_idle;
  const bool is_threading =
      path.kind == FrameKind::barrier || (label.side() == Label::step && !is_call(path.kind));
  return is_threading ? Kind::threading : Kind::work;
}

model::Activity Paths::activity(Label label) const {
  const model::Frame frame = tree_[label.path()];
  model::Activity described{.kind = kind(label), .family = family(label)};
  const bool names_row = described.kind != Kind::work || label.side() != Label::own;
  const PathId region = names_row ? tree_.parent(label.path()) : label.path();
  if (region != model::root_path) described.region = analysis::path_name(tree_, region);
  if (names_row) described.name = analysis::KernelNames({&frame, 1}).fitted(frame);
  described.site = analysis::place_of(frame);
  described.is_in_team = facts_[label.row(tree_)].team != 0;
  described.is_joined = label.side() == Label::step;
  return described;
}

}  // namespace sonde::waits
