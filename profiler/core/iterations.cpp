// Which loop an iteration belongs to. A thread that has no loop open may be helping with another
// thread's, and then adds to that thread's node, so that the loop has one count and one time
// series.
#include <utility>

#include "core/guest.hpp"
#include "core/losses.hpp"
#include "core/process.hpp"

namespace sonde::core {
namespace {

using model::RowKind;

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
    if (step.kind != RowKind::loop) continue;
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
           marker.own_loops.contains(loop.node->step.name);
  });
  return loops;
}

}  // namespace

void ThreadTree::count_iteration_slowly(Node* loop, LoopTag tag) noexcept try {
  if (tag != no_tag) {
    while (loop != nullptr && !loop->is_folded && !loop->has_tag(tag)) loop = loop->below.get();
  }
  if (loop != nullptr) return add_iterations(*loop, *this, 1);
  if (!is_still_helping(tag)) choose_loop(tag);
  if (help_.loop.node != nullptr && help_.rival.empty())
    return help_.loop.tree->add_iterations(*help_.loop.node, *this, 1);
  if (help_.loop.node != nullptr) ++help_.doubted;
  count_loss(Loss::iterations);
} catch (const std::exception&) {
  count_loss(Loss::figures);
}

PathId ThreadTree::anchor() const {
  const PathId parent = parent_.get();
  return parent != automatic_parent ? parent : fork_point_.get();
}

bool ThreadTree::is_still_helping(LoopTag tag) const {
  const Node* loop = help_.loop.node;
  const std::uint64_t side_loops = side_loops_.load(std::memory_order_relaxed);
  return loop != nullptr && loop->is_open() && help_.tag == tag && help_.anchor == anchor() &&
         help_.side_loops == side_loops && (side_loops == 0 || help_.visits == loop->visits.get());
}

void ThreadTree::choose_loop(LoopTag tag) {
  const Help before = std::exchange(help_, {});
  const bool is_alone = is_main_ && side_loops_ == 0 && tag == no_tag;
  if (is_alone || Locking::is_under_way()) return;
  Help help{.tag = tag, .anchor = anchor(), .side_loops = side_loops_};
  const Marker marker{paths_,   own_loops_,      help.anchor, parent_.get() != automatic_parent,
                      is_main_, in_openmp_team()};
  std::vector<OpenLoop> loops = Process::get().open_loops();
  if (keep_tagged(loops, tag)) {
    help.loop = tagged_choice(marker, loops);
  } else if (const auto own = std::ranges::find(loops, this, &OpenLoop::tree); own != loops.end()) {
    help.loop = *own;
  } else {
    const PathId above = loop_above(marker);
    const std::vector<OpenLoop> rivals = rivals_among(loops, marker);
    help.loop = above != root_path ? open_at(above, loops) : only_one_of(rivals);
    if (above != root_path && !rivals.empty()) help.rival = rivals[0].node->step.name;
  }
  if (help.loop.node == nullptr) return;
  help.visits = help.loop.node->visits.get();
  if (help.loop.node == before.loop.node && help.rival == before.rival)
    help.doubted = before.doubted;
  help_ = help;
}

void ThreadTree::note_own_loop(std::string_view name) {
  own_loops_.insert(name);
  if (!is_main_ || in_openmp_team()) ++side_loops_;
  if (help_.doubted == 0 || help_.rival != name) return;
  // The rival was another thread's share of the work, so those iterations were of the loop above.
  help_.loop.tree->add_iterations(*help_.loop.node, *this, help_.doubted);
  count_loss(Loss::iterations, -static_cast<std::int64_t>(std::exchange(help_.doubted, 0)));
}

void ThreadTree::list_open_loops(std::vector<OpenLoop>& loops) {
  const std::scoped_lock lock(nodes_mutex_);
  // Paths fall towards the outermost, which also ends a walk that the tree's thread has overtaken.
  PathId inner = automatic_parent;
  for (Node* node = top(); node != nullptr && node->path < inner; node = node->below.get()) {
    if (node->step.kind == RowKind::loop) loops.push_back({this, node});
    inner = node->path;
  }
}

void ThreadTree::add_iterations(Node& loop, const ThreadTree& marker, std::uint64_t count) {
  SharedCount* shared = loop.shared_iterations();
  if (shared == nullptr && &marker != this) shared = &share(loop);
  if ((active.running.get() & model::need::loop_blocks) != 0) cut_block_if_due(loop);
  if (shared == nullptr) return loop.iterations.add(count);
  shared->add(marker.number_, count);
}

SharedCount& ThreadTree::share(Node& loop) {
  Extras& extras = extras_of(loop);
  const Locking locking;
  const std::scoped_lock lock(nodes_mutex_);
  if (extras.shared_iterations == nullptr)
    extras.shared_iterations = &shared_counts_.emplace_front();
  return *extras.shared_iterations;
}

void ThreadTree::cut_block_if_due(Node& loop) noexcept try {
  Extras& extras = extras_of(loop);
  const auto cut = [&](bool is_locked) {
    const Ticks ticks_minus_start = loop.ticks_minus_start.get();
    const Ticks spent = ticks_minus_start + Clock::now();
    const unsigned doublings = extras.doublings.get();
    const std::uint64_t most = active.block_iterations.get();
    const bool is_long = (spent - extras.cut_ticks.get()) >> doublings >= active.block_ticks.get();
    if (ticks_minus_start >= 0 || (!is_long && most == std::numeric_limits<std::uint64_t>::max()))
      return false;
    const std::uint64_t done = loop.all_iterations();
    const std::uint64_t count = done - std::min(done, extras.cut_iterations.get());
    if (count == 0 || (!is_long && count >> doublings < most)) return false;
    if (is_locked) extras.cut(done, spent);
    return true;
  };
  if (!cut(false)) return;
  const Locking locking;
  const std::scoped_lock lock(nodes_mutex_);
  cut(true);  // unless another thread has just done so
} catch (const std::exception&) {
  return;  // out of memory: the block grows longer
}

}  // namespace sonde::core
