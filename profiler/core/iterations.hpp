// Which loop an iteration belongs to. A thread that has no loop open may be helping with another
// thread's, and then adds to that thread's node, so that the loop has one count and one time
// series.
#pragma once

#include <unordered_set>

#include "core/recovery.hpp"
#include "model/figures.hpp"

namespace sonde::core {

struct OpenLoop {
  NodeStore* store = nullptr;
  Node* node = nullptr;
};

/// The open loops of all threads.
std::vector<OpenLoop> open_loops_of_process();

inline OpenLoop open_at(PathId path, const std::vector<OpenLoop>& loops) {
  const auto found =
      std::ranges::find(loops, path, [](const OpenLoop& loop) { return loop.node->path; });
  return found != loops.end() ? *found : OpenLoop{};
}

/// None unless all are on one path.
inline OpenLoop only_one_of(const std::vector<OpenLoop>& loops) {
  const auto is_like_first = [&](OpenLoop loop) { return loop.node->path == loops[0].node->path; };
  return !loops.empty() && std::ranges::all_of(loops, is_like_first) ? loops[0] : OpenLoop{};
}

/// What is known of a thread that marks an iteration.
struct Marker {
  const PathTable& paths;
  const std::unordered_set<std::string_view>& own_loops;
  PathId anchor;
  bool has_parent;  ///< the anchor is from sonde_set_thread_parent() or the OpenMP source: no guess
  bool is_main;
  bool is_in_team;

  [[nodiscard]] bool is_at_or_below(PathId path, PathId above) const {
    while (path > above) path = paths.parent(path);
    return path == above;
  }

  /// Of loops with the same tag, the innermost above the thread, or else the only one.
  [[nodiscard]] OpenLoop tagged_choice(const std::vector<OpenLoop>& loops) const {
    for (PathId path = anchor; path != root_path; path = paths.parent(path)) {
      if (const OpenLoop loop = open_at(path, loops); loop.node != nullptr) return loop;
    }
    return only_one_of(loops);
  }

  /// The innermost loop above the thread; the root if there is none. Outside OpenMP, the anchor
  /// follows the main thread into the loops of its own share of the work, which the marking thread
  /// has had too.
  [[nodiscard]] PathId loop_above() const {
    const bool follows_main = !has_parent && !is_in_team;
    PathId innermost = root_path;
    for (PathId path = anchor; path != root_path; path = paths.parent(path)) {
      const Step step = paths.step(path);
      if (step.type.kind != FrameKind::loop) continue;
      if (!follows_main || !own_loops.contains(step.name)) return path;
      if (innermost == root_path) innermost = path;
    }
    return innermost;
  }

  /// The loops that are not above the thread, and that it may be working for all the same. A loop
  /// of a name that it has had itself is another thread's share of the same work.
  [[nodiscard]] std::vector<OpenLoop> rivals_among(std::vector<OpenLoop> loops) const {
    std::erase_if(loops, [&](const OpenLoop& loop) {
      const PathId path = loop.node->path;
      const bool is_possible =
          has_parent ? is_in_team && is_at_or_below(path, anchor) : is_in_team || !is_main;
      return !is_possible || is_at_or_below(anchor, path) || own_loops.contains(loop.node->name);
    });
    return loops;
  }
};

/// Only the thread that holds the stack may call a function, except where the function says
/// otherwise.
class IterationCounter {
 public:
  IterationCounter(const PathTable& paths, const CallStack& stack, StackSearch& search,
                   NodeStore& nodes)
      : paths_(paths), stack_(stack), search_(search), nodes_(nodes) {}

  /// For a loop on this thread, or else for the loop of another thread that it is helping with.
  void count(LoopTag tag) noexcept {
    Node* node = search_.innermost_loop();
    if (node == nullptr || (tag != no_tag && !node->has_tag(tag)) || node->loop->shared != nullptr)
      return count_slowly(node, tag);
    if (is_timing()) time_iteration({&nodes_, node});
    node->loop->iterations.add(1);
    nodes_.note_changed(*node);
  }

  /// This thread is about to enter a loop's path for the first time.
  void note_own_loop(std::string_view name) {
    own_loops_.insert(name);
    has_loops_.set(true);
    if (nodes_.thread() != 0 || in_openmp_team()) ++side_loops_;
    if (help_.doubted == 0 || help_.rival != name) return;
    // The rival was another thread's share of the work, so the doubted ones were of the loop above.
    add(help_.loop, help_.doubted);
    count_loss(Loss::iterations, -static_cast<std::int64_t>(std::exchange(help_.doubted, 0)));
  }

  /// Appends this thread's open loops, the innermost first. Any thread may call this.
  void list_open_loops(std::vector<OpenLoop>& loops) const {
    if (!has_loops_.get()) return;
    for (Node* node : stack_.open_nodes()) {
      if (node->type.kind == FrameKind::loop) loops.push_back({&nodes_, node});
    }
  }

  void stop_helping() { help_ = {}; }

 private:
  /// Where this thread's outermost regions hang.
  [[nodiscard]] PathId anchor() const {
    const PathId parent = stack_.parent();
    return parent != CallStack::automatic_parent ? parent : CallStack::fork_point();
  }

  /// `node` is the innermost loop on this thread, if any.
  [[gnu::noinline]] void count_slowly(Node* node, LoopTag tag) noexcept try {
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

  [[nodiscard]] bool is_still_helping(LoopTag tag) const {
    const Node* loop = help_.loop.node;
    const std::uint64_t side_loops = side_loops_.load(std::memory_order_relaxed);
    return loop != nullptr && loop->is_open() && help_.tag == tag && help_.anchor == anchor() &&
           help_.side_loops == side_loops &&
           (side_loops == 0 || help_.visits == loop->visits.get());
  }

  void choose_loop(LoopTag tag) {
    const Help before = std::exchange(help_, {});
    const bool is_main = nodes_.thread() == 0;
    const bool is_alone = is_main && side_loops_ == 0 && tag == no_tag;
    if (is_alone || Locking::is_under_way()) return;
    Help help{.tag = tag, .anchor = anchor(), .side_loops = side_loops_};
    const bool has_parent = stack_.parent() != CallStack::automatic_parent;
    const Marker marker{paths_, own_loops_, help.anchor, has_parent, is_main, in_openmp_team()};
    std::vector<OpenLoop> loops = open_loops_of_process();
    if (loops.empty()) return;
    const auto is_other = [&](const OpenLoop& loop) { return !loop.node->has_tag(tag); };
    if (tag != no_tag && !std::ranges::all_of(loops, is_other)) {
      std::erase_if(loops, is_other);
      help.loop = marker.tagged_choice(loops);
    } else if (const auto own = std::ranges::find(loops, &nodes_, &OpenLoop::store);
               own != loops.end()) {
      help.loop = *own;
    } else {
      const PathId above = marker.loop_above();
      const std::vector<OpenLoop> rivals = marker.rivals_among(loops);
      help.loop = above != root_path ? open_at(above, loops) : only_one_of(rivals);
      if (above != root_path && !rivals.empty()) help.rival = rivals[0].node->name;
    }
    if (help.loop.node == nullptr) return;
    help.visits = help.loop.node->visits.get();
    if (help.loop.node == before.loop.node && help.rival == before.rival)
      help.doubted = before.doubted;
    help_ = help;
  }

  /// The loop may be another thread's.
  void add(OpenLoop open, std::uint64_t count) {
    Loop& loop = *open.node->loop;
    SharedCount* shared = loop.shared;
    if (shared == nullptr && open.store != &nodes_) shared = &open.store->share(loop);
    if (is_timing()) time_iteration(open);
    if (shared != nullptr) {
      shared->add(static_cast<unsigned>(nodes_.thread()), count);
    } else {
      loop.iterations.add(count);
    }
    open.store->note_changed(*open.node);
  }

  static bool is_timing() {
    return (active.wanted.get() & (model::feature::loop_blocks | model::feature::loop_stats)) != 0;
  }

  /// The loop may be another thread's.
  [[gnu::noinline]] static void time_iteration(OpenLoop open) noexcept {
    if ((active.running.get() & model::feature::loop_blocks) != 0) cut_block_if_due(open);
    if ((active.wanted.get() & model::feature::loop_stats) != 0) watch::iteration(*open.node);
  }

  static void cut_block_if_due(OpenLoop open) noexcept try {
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
    const MarkedLock lock(open.store->mutex());
    cut(true);  // unless another thread has just cut the block
  } catch (const std::exception&) {
    return;  // out of memory: the block grows longer
  }

  /// How many nodes of loops there are on other threads than the main one, or in OpenMP teams. Any
  /// thread adds to it.
  alignas(64) static inline std::atomic<std::uint64_t> side_loops_{0};

  const PathTable& paths_;
  const CallStack& stack_;
  StackSearch& search_;
  NodeStore& nodes_;

  /// The loop that this thread last marked an iteration of without having it open, and what the
  /// choice depended on.
  struct Help {
    LoopTag tag = no_tag;
    PathId anchor = root_path;
    std::uint64_t side_loops = 0;
    OpenLoop loop{};
    std::uint64_t visits = 0;
    std::string_view rival{};   ///< the name of another loop that the marks may be for
    std::uint64_t doubted = 0;  ///< iterations that were not counted because of the rival
  };
  Help help_;
  std::unordered_set<std::string_view> own_loops_;  ///< the names of this thread's loops so far
  Relaxed<bool> has_loops_;  ///< whether `own_loops_` has any; any thread reads it
};

}  // namespace sonde::core
