// The regions that are open on one thread. enter() and leave() are the profiler's hot path: they
// take no lock, and usually hash nothing, because each node remembers which node was entered next
// the last time.
#pragma once

#include <cstring>

#include "core/event_log.hpp"
#include "core/node_store.hpp"
#include "core/recorder.hpp"

/// Null unless the program has an OpenMP runtime.
extern "C" __attribute__((weak, visibility("default"))) int omp_get_active_level() noexcept;

namespace sonde::core {

inline bool is_tracing() { return (active.running.get() & model::feature::events) != 0; }

inline bool in_openmp_team() {
  return omp_get_active_level != nullptr && omp_get_active_level() > 0;
}

/// The long visits that one thread has made since it last gave a GPU work. If the GPU then turns
/// out to have been idle, the visits are what the GPU was waiting for. Only that thread uses them.
class LongHostVisits {
 public:
  /// Keeps the outermost visits, and of too many the longest.
  [[gnu::cold]] void note(const Node& node, Ticks end) noexcept {
    if (node.start <= last_launch_ || node.type.kind == FrameKind::gpu_call) return;
    while (count_ > 0 && visits_[count_ - 1].begin >= node.start) --count_;
    visits_[count_++] = {node.path, node.start, end};
    if (count_ < visits_.size()) return;
    auto* shortest =
        std::ranges::min_element(visits_, {}, [](const Visit& one) { return one.end - one.begin; });
    std::move(shortest + 1, visits_.end(), shortest);
    --count_;
  }

  std::vector<LongHostVisit> take(Ticks launch) {
    last_launch_ = launch;
    if (count_ == 0) return {};
    std::vector<LongHostVisit> long_visits;
    const auto before = [launch, scale = Clock::ns_per_tick()](Ticks then) {
      return static_cast<std::uint64_t>(static_cast<double>(std::max<Ticks>(launch - then, 0)) *
                                        scale);
    };
    for (const Visit& visit : std::span(visits_).first(count_))
      long_visits.push_back({visit.path, before(visit.begin), before(visit.end)});
    count_ = 0;
    return long_visits;
  }

 private:
  struct Visit {
    PathId path;
    Ticks begin;
    Ticks end;
  };

  Ticks last_launch_ = 0;
  std::size_t count_ = 0;
  std::array<Visit, 16> visits_{};
};

/// Only the thread that holds the stack may call a function, except where the function says
/// otherwise.
class CallStack {
 public:
  static constexpr PathId automatic_parent = std::numeric_limits<PathId>::max();

  /// Gets the name of a loop whose path this thread is about to enter for the first time.
  using OnNewLoop = std::function<void(std::string_view)>;

  CallStack(PathTable& paths, NodeStore& nodes, bool is_main, OnNewLoop on_new_loop)
      : is_main_(is_main), paths_(paths), nodes_(nodes), on_new_loop_(std::move(on_new_loop)) {}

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
    if (has_hooks()) [[unlikely]]
      before_enter(*node);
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
    if (folded_depth_ > 0) [[unlikely]]
      return void(--folded_depth_);
    const Ticks end = std::max(now, node.start);
    const Ticks spent = end - node.start;
    node.ticks_minus_start.add(end);
    node.visit_ticks.add(static_cast<std::uint64_t>(spent));
    if (spent >= active.long_visit.get()) [[unlikely]]
      long_visits_.note(node, now);
    if (is_tracing()) log_.add(now, model::EventKind::end, node.path);
    if (has_hooks()) [[unlikely]]
      before_leave(node, now);
    top_.store(node.below.get(), std::memory_order_release);
    guess_ = &node.likely_next;
    if (is_main_ && fork_point_.get() == node.path) fork_point_.set(node.asked_parent);
    nodes_.note_changed(node);
  }

  /// Closes the top, with the regions that are folded into it.
  void leave_top(Ticks now) {
    folded_depth_ = 0;
    leave(*top(), now);
  }

  /// Any thread may call this.
  [[nodiscard]] Node* top() const { return top_.load(std::memory_order_acquire); }

  /// The innermost first. Any thread may call this.
  [[nodiscard]] std::vector<Node*> open_nodes() const {
    std::vector<Node*> open;
    const std::scoped_lock lock(nodes_.mutex());
    // Paths fall towards the outermost, which also ends a walk that the owner has overtaken.
    for (Node* node = top(); node != nullptr && (open.empty() || node->path < open.back()->path);
         node = node->below.get())
      open.push_back(node);
    return open;
  }

  /// Whether regions are open inside the top, which is then folded.
  [[nodiscard]] bool is_inside_folded() const { return folded_depth_ > 0; }

  /// Whether the top is folded, and stands for an open region that may have this name.
  [[nodiscard]] bool top_stands_for(std::string_view name) const {
    return top() != nullptr && top()->is_folded &&
           (folded_depth_ > 0 || folded_name_ == std::hash<std::string_view>{}(name));
  }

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

  /// A few recipes act at every enter and leave: they follow memory, take readings, or forward
  /// regions to NVTX.
  static bool has_hooks() { return active.has_hooks.get(); }

  static void refresh_host_memory(Ticks now) noexcept {
    host_memory::refresh(now);
    if (active.takes_readings.get()) watch::read_own_io(false);
  }

  [[gnu::noinline]] static void before_enter(Node& node) noexcept {
    const model::Features running = active.running.get();
    if (active.takes_readings.get()) watch::before_enter(node);
    if ((running & model::feature::host_memory) != 0) refresh_host_memory(Clock::now());
    node.note_memory_in_use();
    // Nsight shows the calls of CUDA, MPI and OpenMP by itself.
    const bool is_named_by_the_program =
        node.type.kind == FrameKind::region || node.type.kind == FrameKind::loop;
    node.is_in_nvtx = (running & model::feature::nvtx) != 0 && is_named_by_the_program;
    if (node.is_in_nvtx) active.nvtx_push.get()(node.name.data());
  }

  [[gnu::noinline]] static void before_leave(Node& node, Ticks now) noexcept {
    if (active.takes_readings.get()) watch::before_leave(node, now);
    if ((active.running.get() & model::feature::host_memory) != 0) refresh_host_memory(now);
    if (std::exchange(node.is_in_nvtx, false)) active.nvtx_pop.get()();
  }

  [[nodiscard]] PathId outermost_parent() const {
    if (const PathId parent = parent_.get(); parent != automatic_parent) return parent;
    return is_main_ ? root_path : fork_point_.get();
  }

  [[gnu::noinline]] Node* find(const Step& step) {
    const bool is_parent_guessed =
        top() == nullptr && parent_.get() == automatic_parent && !in_openmp_team();
    const auto moved = is_parent_guessed ? moved_.find(step) : moved_.end();
    Node* node = moved != moved_.end() ? moved->second : nodes_.find(step);
    if (node == nullptr) node = &make_node(step, is_parent_guessed);
    if (node->is_folded) {
      folded_name_ = std::hash<std::string_view>{}(step.name);
    } else {
      node->asked_parent = step.parent;
    }
    return node;
  }

  Node& make_node(const Step& step, bool is_parent_guessed) {
    const Locking locking;
    Step wanted{is_parent_guessed ? outside_shared_work(step) : step.parent, step.type, step.name};
    if (!memory_budget::may_grow()) {
      wanted = {wanted.parent, FrameKind::region, model::limit::too_many};
      count_loss(Loss::folded_visits);
    }
    const PathId path = paths_.intern(wanted);
    const Step stored = paths_.step(path);
    if (stored.type.kind == FrameKind::loop) on_new_loop_(stored.name);
    Node& node = nodes_.at(path, stored);
    if (!node.is_folded && node.parent != step.parent)
      moved_[{step.parent, step.type, node.name}] = &node;
    return node;
  }

  [[gnu::noinline]] Node* enter_folded(RowType type) {
    if (type.kind == FrameKind::barrier) return nullptr;
    ++folded_depth_;
    return top();
  }

  /// Outside OpenMP nothing tells where the main thread started the others. If it is itself in a
  /// region of the name that a worker opens, it is doing its share of the same work, and the two
  /// belong side by side.
  [[nodiscard]] PathId outside_shared_work(const Step& step) const {
    for (PathId path = step.parent; path != root_path;) {
      const Step above = paths_.step(path);
      if (above.name == step.name) return above.parent;
      path = above.parent;
    }
    return step.parent;
  }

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
  EventLog log_;  ///< any thread may copy it
  LongHostVisits long_visits_;
  OnNewLoop on_new_loop_;
  std::size_t folded_name_ = 0;  ///< a hash of the name of the region that opened a folded node
  /// The outermost nodes that outside_shared_work() has moved, by the steps that were asked for.
  std::unordered_map<Step, Node*, Step::Hash> moved_;
};

}  // namespace sonde::core
