#include "core/iterations.hpp"

#include <utility>

#include "core/guest.hpp"
#include "core/losses.hpp"
#include "core/process.hpp"

namespace sonde::core {
namespace {

bool is_at_or_below(PathId path, PathId above, const PathTable& paths) {
  while (path > above) path = paths.step(path).parent;
  return path == above;
}

/// Keeps the loops that the tag names, unless there is none. Returns whether there is one.
bool keep_tagged(std::vector<OpenLoop>& loops, LoopTag tag) {
  const auto is_other = [&](const OpenLoop& loop) { return !loop.node->has_tag(tag); };
  if (tag == no_tag || std::ranges::all_of(loops, is_other)) return false;
  std::erase_if(loops, is_other);
  return true;
}

/// What is known of a thread that marks an iteration.
struct Marker {
  const PathTable& paths;
  const std::unordered_set<std::string_view>& own_loops;
  PathId anchor;
  bool has_parent;  ///< the anchor is from sonde_set_thread_parent() or the OpenMP source: no guess
  bool is_main;
  bool is_in_team;
};

OpenLoop open_at(PathId path, const std::vector<OpenLoop>& loops) {
  const auto found =
      std::ranges::find(loops, path, [](const OpenLoop& loop) { return loop.node->path; });
  return found != loops.end() ? *found : OpenLoop{};
}

/// None unless all are on one path.
OpenLoop only_one_of(const std::vector<OpenLoop>& loops) {
  const auto is_like_first = [&](const OpenLoop& loop) {
    return loop.node->path == loops[0].node->path;
  };
  return !loops.empty() && std::ranges::all_of(loops, is_like_first) ? loops[0] : OpenLoop{};
}

/// Of loops with the same tag, the innermost above the thread, or else the only one.
OpenLoop tagged_choice(const Marker& marker, const std::vector<OpenLoop>& loops) {
  for (PathId path = marker.anchor; path != root_path; path = marker.paths.step(path).parent) {
    if (const OpenLoop loop = open_at(path, loops); loop.node != nullptr) return loop;
  }
  return only_one_of(loops);
}

/// The innermost loop above the thread; the root if there is none. Outside OpenMP, the anchor
/// follows the main thread into the loops of its own share of the work, which the marking thread
/// has had too.
PathId loop_above(const Marker& marker) {
  const bool follows_main = !marker.has_parent && !marker.is_in_team;
  PathId innermost = root_path;
  for (PathId path = marker.anchor; path != root_path; path = marker.paths.step(path).parent) {
    const Step step = marker.paths.step(path);
    if (step.type.kind != FrameKind::loop) continue;
    if (!follows_main || !marker.own_loops.contains(step.name)) return path;
    if (innermost == root_path) innermost = path;
  }
  return innermost;
}

/// The loops that are not above the thread, and that it may be working for all the same. A loop of
/// a name that it has had itself is another thread's share of the same work.
std::vector<OpenLoop> rivals_among(std::vector<OpenLoop> loops, const Marker& marker) {
  std::erase_if(loops, [&](const OpenLoop& loop) {
    const PathId path = loop.node->path;
    const bool is_possible =
        marker.has_parent ? marker.is_in_team && is_at_or_below(path, marker.anchor, marker.paths)
                          : marker.is_in_team || !marker.is_main;
    return !is_possible || is_at_or_below(marker.anchor, path, marker.paths) ||
           marker.own_loops.contains(loop.node->name);
  });
  return loops;
}

}  // namespace

void IterationCounter::count_slowly(Node* node, LoopTag tag) noexcept try {
  const auto is_meant = [&] {
    return node->loop != nullptr && (node->is_folded || node->has_tag(tag));
  };
  while (tag != no_tag && node != nullptr && !is_meant()) node = node->below.get();
  if (node != nullptr) return add({&nodes_, node}, 1);
  if (!is_still_helping(tag)) choose_loop(tag);
  if (help_.loop.node != nullptr && help_.rival.empty()) return add(help_.loop, 1);
  if (help_.loop.node != nullptr) ++help_.doubted;
  count_loss(Loss::iterations);
} catch (const std::exception&) {
  count_loss(Loss::figures);
}

PathId IterationCounter::anchor() const {
  const PathId parent = stack_.parent();
  return parent != CallStack::automatic_parent ? parent : CallStack::fork_point();
}

bool IterationCounter::is_still_helping(LoopTag tag) const {
  const Node* loop = help_.loop.node;
  const std::uint64_t side_loops = side_loops_.load(std::memory_order_relaxed);
  return loop != nullptr && loop->is_open() && help_.tag == tag && help_.anchor == anchor() &&
         help_.side_loops == side_loops && (side_loops == 0 || help_.visits == loop->visits.get());
}

void IterationCounter::choose_loop(LoopTag tag) {
  const Help before = std::exchange(help_, {});
  const bool is_alone = nodes_.thread() == 0 && side_loops_ == 0 && tag == no_tag;
  if (is_alone || Locking::is_under_way()) return;
  Help help{.tag = tag, .anchor = anchor(), .side_loops = side_loops_};
  const Marker marker{Process::get().paths(),
                      own_loops_,
                      help.anchor,
                      stack_.parent() != CallStack::automatic_parent,
                      nodes_.thread() == 0,
                      in_openmp_team()};
  std::vector<OpenLoop> loops = Process::get().open_loops();
  if (loops.empty()) return;
  if (keep_tagged(loops, tag)) {
    help.loop = tagged_choice(marker, loops);
  } else if (const auto own = std::ranges::find(loops, &nodes_, &OpenLoop::store);
             own != loops.end()) {
    help.loop = *own;
  } else {
    const PathId above = loop_above(marker);
    const std::vector<OpenLoop> rivals = rivals_among(loops, marker);
    help.loop = above != root_path ? open_at(above, loops) : only_one_of(rivals);
    if (above != root_path && !rivals.empty()) help.rival = rivals[0].node->name;
  }
  if (help.loop.node == nullptr) return;
  help.visits = help.loop.node->visits.get();
  if (help.loop.node == before.loop.node && help.rival == before.rival)
    help.doubted = before.doubted;
  help_ = help;
}

void IterationCounter::note_own_loop(std::string_view name) {
  own_loops_.insert(name);
  has_loops_.set(true);
  if (nodes_.thread() != 0 || in_openmp_team()) ++side_loops_;
  if (help_.doubted == 0 || help_.rival != name) return;
  // The rival was another thread's share of the work, so the doubted ones were of the loop above.
  add(help_.loop, help_.doubted);
  count_loss(Loss::iterations, -static_cast<std::int64_t>(std::exchange(help_.doubted, 0)));
}

void IterationCounter::list_open_loops(std::vector<OpenLoop>& loops) const {
  if (!has_loops_.get()) return;
  for (Node* node : stack_.open_nodes()) {
    if (node->type.kind == FrameKind::loop) loops.push_back({&nodes_, node});
  }
}

void IterationCounter::add(OpenLoop open, std::uint64_t count) {
  Loop& loop = *open.node->loop;
  SharedCount* shared = loop.shared;
  if (shared == nullptr && open.store != &nodes_) shared = &open.store->share(loop);
  if ((active.running.get() & model::feature::loop_blocks) != 0) cut_block_if_due(open);
  if (shared != nullptr) {
    shared->add(static_cast<unsigned>(nodes_.thread()), count);
  } else {
    loop.iterations.add(count);
  }
  open.store->note_changed(*open.node);
}

void IterationCounter::cut_block_if_due(OpenLoop open) noexcept try {
  Loop& loop = *open.node->loop;
  if (!loop.has_series.get()) open.store->start_series(*open.node);
  const auto cut = [&](bool is_locked) {
    const Ticks ticks_minus_start = open.node->ticks_minus_start.get();
    const Ticks spent = ticks_minus_start + Clock::now();
    const unsigned doublings = loop.doublings.get();
    const std::uint64_t most = active.block_iterations.get();
    const bool is_long = (spent - loop.cut_ticks.get()) >> doublings >= active.block_ticks.get();
    if (ticks_minus_start >= 0 || (!is_long && most == std::numeric_limits<std::uint64_t>::max()))
      return false;
    const std::uint64_t done = loop.all_iterations();
    const std::uint64_t count = done - std::min(done, loop.cut_iterations.get());
    if (count == 0 || (!is_long && count >> doublings < most)) return false;
    if (is_locked) loop.cut(done, spent);
    return true;
  };
  if (!cut(false)) return;
  const Locking locking;
  const std::scoped_lock lock(open.store->mutex());
  cut(true);  // unless another thread has just cut the block
} catch (const std::exception&) {
  return;  // out of memory: the block grows longer
}

}  // namespace sonde::core
