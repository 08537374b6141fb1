// One thread's call tree. begin() and end() are the profiler's hot path: they take no lock, and
// usually hash nothing, because each node remembers which one was entered next the last time.
#pragma once

#include <cstring>
#include <forward_list>
#include <optional>
#include <unordered_set>

#include "core/event_log.hpp"
#include "core/long_host_visits.hpp"
#include "core/node.hpp"

/// Null unless the program has an OpenMP runtime.
extern "C" __attribute__((weak, visibility("default"))) int omp_get_active_level() noexcept;

namespace sonde::core {

/// Another process's world rank, and whether the bytes came from it rather than went to it.
using Peer = std::pair<int, bool>;

struct ThreadDelta {
  std::vector<Usage> nodes;  ///< always in the same order
  std::map<Peer, model::Amounts> traffic;
};

class ThreadTree;

struct OpenLoop {
  ThreadTree* tree = nullptr;
  Node* node = nullptr;
};

/// Only the thread that holds a tree may call it, except where a function says otherwise.
class ThreadTree {
 public:
  static constexpr PathId automatic_parent = std::numeric_limits<PathId>::max();

  /// The main thread's is number 0.
  ThreadTree(PathTable& paths, std::size_t number)
      : paths_(paths), is_main_(number == 0), number_(static_cast<unsigned>(number)) {}

  /// Null for a wait that would be folded, since no end of its own may come.
  Node* begin(model::RowKind kind, std::string_view name) {
    const PathId parent = current_path();
    Node* node = *guess_;
    if (node == nullptr || node->step.parent != parent || node->step.kind != kind ||
        !same_name(node->step.name, name)) [[unlikely]] {
      if (Node* open = top(); open != nullptr && open->is_folded) return begin_inside(*open, kind);
      node = *guess_ = find({parent, kind, name});
      if (node->is_folded && kind == model::RowKind::openmp_wait) return nullptr;
    }
    if ((active.wanted.get() & slow_needs) != 0) [[unlikely]] {
      before_begin(*node);
    }
    node->below.set(top());
    top_.store(node, std::memory_order_release);
    guess_ = &node->likely_child;
    if (is_main_ && may_start_threads(kind) && !in_openmp_team()) fork_point_.set(node->path);
    node->visits.add(1);
    node->start = Clock::now();
    node->ticks_minus_start.add(-node->start);
    if (is_tracing()) log_.add(node->start, model::EventKind::begin, node->path);
    return node;
  }

  /// Closes the innermost region, which must exist.
  void pop(Ticks now) {
    Node* node = top();
    if (node->inner > 0) [[unlikely]] {
      return void(--node->inner);
    }
    const Ticks spent = std::max<Ticks>(now - node->start, 0);
    node->ticks_minus_start.add(node->start + spent);
    node->visit_ticks.add(static_cast<std::uint64_t>(spent));
    if (spent >= active.long_visit.get()) [[unlikely]] {
      long_visits_.note(*node, now);
    }
    if (is_tracing()) log_.add(now, model::EventKind::end, node->path);
    if ((active.wanted.get() & slow_needs) != 0) [[unlikely]] {
      before_end(*node, now);
    }
    top_.store(node->below.get(), std::memory_order_release);
    guess_ = &node->likely_next;
    if (is_main_ && fork_point_.get() == node->path) fork_point_.set(node->step.parent);
  }

  /// Any thread may look.
  [[nodiscard]] Node* top() const { return top_.load(std::memory_order_acquire); }
  [[nodiscard]] bool top_is(std::string_view name) const {
    const Node* node = top();
    return node != nullptr && same_name(node->step.name, name);
  }
  /// Or a folded row, which may stand for one.
  [[nodiscard]] Node* innermost(model::RowKind kind) const;

  static bool is_tracing() { return (active.running.get() & model::need::events) != 0; }
  static PathId fork_point() { return fork_point_.get(); }

  [[nodiscard]] PathId current_path() const {
    if (const Node* node = top()) return node->path;
    if (const PathId parent = parent_.get(); parent != automatic_parent) return parent;
    return is_main_ ? root_path : fork_point_.get();
  }

  void set_parent(PathId parent) { parent_.set(parent); }

  /// Handles an end that is not of the innermost region: closes the one named with all inside it,
  /// or nothing if it is not open. Returns the fault, unless an earlier one already explains it.
  std::optional<std::string> recover(std::string_view name, Ticks now);

  /// Closes `node`, if it is open, with all inside it. Their own ends may still come.
  void close(const Node* node, Ticks now);

  /// For a loop on this thread, or else for the one of another thread that it is helping with.
  void count_iteration(LoopTag tag) noexcept {
    Node* loop = top();
    while (loop != nullptr && loop->step.kind != model::RowKind::loop && !loop->is_folded)
      loop = loop->below.get();
    if (loop == nullptr || (tag != no_tag && !loop->has_tag(tag)) ||
        loop->shared_iterations() != nullptr)
      return count_iteration_slowly(loop, tag);
    if ((active.running.get() & model::need::loop_blocks) != 0) cut_block_if_due(*loop);
    loop->iterations.add(1);
  }
  void count(Node& node, model::Use use, std::uint64_t bytes) {
    extras_of(node).meters[static_cast<std::size_t>(use)].add(bytes);
  }
  void add(Node& node, model::Tally which, double amount) {
    extras_of(node).tallies[static_cast<std::size_t>(which)].add(amount);
  }
  LongHostVisits& long_visits() { return long_visits_; }
  void count_traffic(Peer peer, std::uint64_t bytes);

  /// Opens a row on the same path as another tree's.
  void join_team(const Node& leader);
  /// Closes that row; with null, whichever team's it is. Another thread may call this while the
  /// tree's own is idle.
  void leave_team(const Node* leader);

  /// Closes and marks what is still open, and makes the tree ready for another thread.
  void vacate();

  // Any thread may call these.

  /// Adds to each total what has happened since the last delta. Open regions count up to `now`;
  /// `is_last` marks them as left open. If it throws, what it has not added waits for the next one.
  void take_delta(Ticks now, bool is_last, std::span<ThreadDelta* const> totals);
  /// Appends them, the innermost first.
  void list_open_loops(std::vector<OpenLoop>& loops);
  [[nodiscard]] std::vector<PathId> open_paths() const;
  EventLog& log() { return log_; }

 private:
  static constexpr model::Needs slow_needs =
      model::need::host_memory | model::need::gpu_memory | model::need::nvtx;
  static void before_begin(Node& node) noexcept;
  static void before_end(Node& node, Ticks now) noexcept;

  static constexpr bool may_start_threads(model::RowKind kind) {
    return kind != model::RowKind::cuda_api && kind != model::RowKind::mpi;
  }

  static bool in_openmp_team() {
    return omp_get_active_level != nullptr && omp_get_active_level() > 0;
  }

  /// Inline, because a call of memcmp would be a good part of a region's cost.
  static bool same_name(std::string_view a, std::string_view b) {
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

  Node* find(const Step& step);
  static Node* begin_inside(Node& folded, model::RowKind kind);
  Node& node_at(PathId path);
  Extras& extras_of(Node& node) {
    Extras* const extras = node.extras;
    return extras != nullptr ? *extras : add_extras(node);
  }
  Extras& add_extras(Node& node);
  [[nodiscard]] PathId outside_shared_work(const Step& step) const;

  /// Where this thread's outermost regions hang.
  [[nodiscard]] PathId anchor() const;
  /// `loop` is the innermost on this thread, if any.
  void count_iteration_slowly(Node* loop, LoopTag tag) noexcept;
  [[nodiscard]] bool is_still_helping(LoopTag tag) const;
  void choose_loop(LoopTag tag);
  void note_own_loop(std::string_view name);
  // Any thread may call these three, for a node of this tree.
  void add_iterations(Node& loop, const ThreadTree& marker, std::uint64_t count);
  SharedCount& share(Node& loop);
  void cut_block_if_due(Node& loop) noexcept;

  /// How many nodes of loops there are on other threads than the main one, or in OpenMP teams.
  alignas(64) static inline std::atomic<std::uint64_t> side_loops_{0};

  /// The main thread's innermost region that is outside any OpenMP team: where parallel work
  /// starts.
  alignas(64) static inline Relaxed<PathId> fork_point_{root_path};

  std::atomic<Node*> top_{nullptr};
  Node* first_guess_ = nullptr;
  Node** guess_ = &first_guess_;
  Relaxed<PathId> parent_{automatic_parent};  ///< a team's leader resets it while samples read it
  PathTable& paths_;
  const bool is_main_;
  const unsigned number_;
  EventLog log_;
  LongHostVisits long_visits_;

  std::unordered_map<Step, Node*, Step::Hash> by_step_;
  std::unordered_map<PathId, Node*> by_path_;
  std::vector<std::string_view> closed_early_;  ///< by close(); their own ends may still come
  std::size_t folded_name_ = 0;  ///< a hash of that of the region that opened a folded row
  std::mutex nodes_mutex_;
  std::deque<Node> nodes_;
  std::map<Peer, Meter> traffic_;  ///< grows under that lock too, as do the next two
  std::forward_list<Extras> extras_;
  std::forward_list<SharedCount> shared_counts_;

  /// The loop that this thread last marked an iteration of without having it open, and what that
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
  std::unordered_set<std::string_view> own_loops_;  ///< the names of all that it has had

  struct Membership {
    const Node* leader = nullptr;
    const Node* row = nullptr;
    PathId parent_before = automatic_parent;
  };
  std::mutex team_mutex_;
  Membership team_;
};

}  // namespace sonde::core
