// The regions that are open on one thread. enter() and leave() are the profiler's hot path: they
// take no lock, and usually hash nothing, because each node remembers which node was entered next
// the last time.
#pragma once

#include <cstring>

#include "core/event_log.hpp"
#include "core/long_host_visits.hpp"
#include "core/node_store.hpp"
#include "core/region_hooks.hpp"

/// Null unless the program has an OpenMP runtime.
extern "C" __attribute__((weak, visibility("default"))) int omp_get_active_level() noexcept;

namespace sonde::core {

class IterationCounter;

inline bool is_tracing() { return (active.running.get() & model::feature::events) != 0; }

inline bool in_openmp_team() {
  return omp_get_active_level != nullptr && omp_get_active_level() > 0;
}

/// Only the thread that holds the stack may call a function, except where the function says
/// otherwise.
class CallStack {
 public:
  static constexpr PathId automatic_parent = std::numeric_limits<PathId>::max();

  CallStack(PathTable& paths, NodeStore& nodes, IterationCounter& iterations, bool is_main)
      : is_main_(is_main), paths_(paths), nodes_(nodes), iterations_(iterations) {}

  /// Null for a wait that would be folded, since no end of its own may come.
  [[gnu::always_inline]] Node* enter(RowType type, std::string_view name) {
    Node* const below = top();
    const PathId parent = below != nullptr ? below->path : outermost_parent();
    Node* node = *guess_;
    if (node == nullptr || node->asked_parent != parent || node->type != type ||
        !same_name(node->name, name)) [[unlikely]] {
      if (below != nullptr && below->is_folded) return enter_folded(type);
      node = *guess_ = find({parent, type, name});
      if (node->is_folded && type.kind == FrameKind::barrier) return nullptr;
    }
    if (region_hooks::are_wanted()) [[unlikely]] {
      region_hooks::before_enter(*node);
    }
    node->below.set(below);
    top_.store(node, std::memory_order_release);
    guess_ = &node->likely_child;
    if (is_main_ && may_start_threads(type) && !in_openmp_team()) fork_point_.set(node->path);
    node->visits.add(1);
    const Ticks start = node->start = Clock::now();
    node->ticks_minus_start.add(-start);
    if (is_tracing()) log_.add(start, model::EventKind::begin, node->path);
    nodes_.note_changed(*node);
    return node;
  }

  /// Closes `node`, which must be the top.
  [[gnu::always_inline]] void leave(Node& node, Ticks now) {
    if (folded_depth_ > 0) [[unlikely]] {
      return void(--folded_depth_);
    }
    const Ticks end = std::max(now, node.start);
    const Ticks spent = end - node.start;
    node.ticks_minus_start.add(end);
    node.visit_ticks.add(static_cast<std::uint64_t>(spent));
    if (spent >= active.long_visit.get()) [[unlikely]] {
      long_visits_.note(node, now);
    }
    if (is_tracing()) log_.add(now, model::EventKind::end, node.path);
    if (region_hooks::are_wanted()) [[unlikely]] {
      region_hooks::before_leave(node, now);
    }
    top_.store(node.below.get(), std::memory_order_release);
    guess_ = &node.likely_next;
    if (is_main_ && fork_point_.get() == node.path) fork_point_.set(node.asked_parent);
    nodes_.note_changed(node);
  }

  /// Closes the top, with the regions that are folded into it.
  void leave_top(Ticks now);

  /// Any thread may call this.
  [[nodiscard]] Node* top() const { return top_.load(std::memory_order_acquire); }
  /// The innermost first. Any thread may call this.
  [[nodiscard]] std::vector<Node*> open_nodes() const;

  /// Whether regions are open inside the top, which is then folded.
  [[nodiscard]] bool is_inside_folded() const { return folded_depth_ > 0; }
  /// Whether the top is folded, and stands for an open region that may have this name.
  [[nodiscard]] bool top_stands_for(std::string_view name) const;

  /// Safe in a signal handler.
  [[nodiscard]] PathId current_path() const {
    const Node* node = top();
    return node != nullptr ? node->path : outermost_parent();
  }
  /// The path that this thread's outermost regions hang under, or `automatic_parent`.
  [[nodiscard]] PathId parent() const { return parent_.get(); }
  void set_parent(PathId parent) { parent_.set(parent); }
  /// Any thread may call this.
  static PathId fork_point() { return fork_point_.get(); }

  EventLog& log() { return log_; }
  LongHostVisits& long_visits() { return long_visits_; }

  /// Inline, because a call of memcmp would be a good part of a region's cost.
  [[gnu::always_inline]] static bool same_name(std::string_view a, std::string_view b) {
    const std::size_t size = a.size();
    if (size != b.size()) return false;
    if (size < 4)
      return size == 0 || (a[0] == b[0] && a[size / 2] == b[size / 2] && a.back() == b.back());
    const auto same = [&](std::size_t at, std::size_t bytes) {
      return std::memcmp(a.data() + at, b.data() + at, bytes) == 0;
    };
    if (size < 8) return same(0, 4) && same(size - 4, 4);
    for (std::size_t at = 0; at + 8 < size; at += 8) {
      if (!same(at, 8)) return false;
    }
    return same(size - 8, 8);
  }

 private:
  static constexpr bool may_start_threads(RowType type) {
    return type.kind != FrameKind::gpu_call && type.kind != FrameKind::call;
  }

  [[nodiscard]] PathId outermost_parent() const {
    if (const PathId parent = parent_.get(); parent != automatic_parent) return parent;
    return is_main_ ? root_path : fork_point_.get();
  }

  Node* find(const Step& step);
  Node& make_node(const Step& step, bool is_parent_guessed);
  Node* enter_folded(RowType type);
  [[nodiscard]] PathId outside_shared_work(const Step& step) const;

  /// The main thread's innermost region that is outside any OpenMP team: where parallel work
  /// starts. The main thread writes it, and any thread reads it.
  alignas(64) static inline Relaxed<PathId> fork_point_{root_path};

  std::atomic<Node*> top_{nullptr};  ///< any thread reads it
  Node* first_guess_ = nullptr;
  Node** guess_ = &first_guess_;
  std::uint64_t folded_depth_ = 0;  ///< the regions open inside a folded top, which have no nodes
  Relaxed<PathId> parent_{automatic_parent};  ///< a team's leader resets it while samples read it
  const bool is_main_;
  PathTable& paths_;
  NodeStore& nodes_;
  IterationCounter& iterations_;
  EventLog log_;  ///< any thread may copy it
  LongHostVisits long_visits_;
  std::size_t folded_name_ = 0;  ///< a hash of the name of the region that opened a folded node
  /// The outermost nodes that outside_shared_work() has moved, by the steps that were asked for.
  std::unordered_map<Step, Node*, Step::Hash> moved_;
};

}  // namespace sonde::core
