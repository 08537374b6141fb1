// One thread's call tree. begin() and end() are the profiler's hot path: they take no lock, and
// usually hash nothing, because each node remembers which one was entered next the last time.
#pragma once

#include <atomic>
#include <cstring>
#include <limits>
#include <optional>
#include <vector>

#include "core/clock.hpp"
#include "core/paths.hpp"

/// Null unless the program has an OpenMP runtime.
extern "C" __attribute__((weak, visibility("default"))) int omp_get_active_level() noexcept;

namespace sonde::core {

/// Written by one thread and read by another, at the cost of a plain variable.
template <class T>
class Relaxed {
 public:
  constexpr explicit Relaxed(T value = {}) : value_(value) {}
  [[nodiscard]] T get() const { return value_.load(std::memory_order_relaxed); }
  void set(T value) { value_.store(value, std::memory_order_relaxed); }
  void add(T amount) { set(get() + amount); }

 private:
  std::atomic<T> value_;
};

/// What happened on one path of one lane over some time.
struct Usage {
  PathId path = root_path;
  Ticks ticks = 0;
  std::uint64_t visits = 0;
  std::uint64_t iterations = 0;
  model::VisitRange visit_ticks;
  bool left_open = false;
};

struct Node {
  Step step;  ///< for an outermost region, the parent is the one last asked for
  PathId path = root_path;
  Node* likely_child = nullptr;
  Node* likely_next = nullptr;
  Node* below = nullptr;  ///< on the stack, while open
  Ticks start = 0;

  /// The time spent here, less `start` while open (and so negative). One word, so that a reader
  /// can never count a visit twice or not at all.
  Relaxed<Ticks> balance;
  Relaxed<std::uint64_t> visits;
  Relaxed<std::uint64_t> iterations;
  Relaxed<Ticks> shortest{std::numeric_limits<Ticks>::max()};
  Relaxed<Ticks> longest;
  Relaxed<bool> left_open;

  Usage harvested;  ///< what harvest() has handed out so far
};

/// Only harvest() may be called from another thread than the one that holds the lane.
class Lane {
 public:
  static constexpr PathId automatic_parent = std::numeric_limits<PathId>::max();

  Lane(PathTable& paths, bool is_main) : paths_(paths), is_main_(is_main) {}

  Node* begin(model::RowKind kind, std::string_view name) {
    const PathId parent = current_path();
    Node* node = *guess_;
    if (node == nullptr || node->step.parent != parent || node->step.kind != kind ||
        !same_name(node->step.name, name)) [[unlikely]] {
      node = *guess_ = find({parent, kind, name});
    }
    node->below = top_;
    top_ = node;
    guess_ = &node->likely_child;
    if (is_main_ && kind != model::RowKind::cuda_api && !in_openmp_team()) {
      fork_point_.set(node->path);
    }
    node->visits.add(1);
    node->start = Clock::now();
    node->balance.add(-node->start);
    return node;
  }

  /// Closes the innermost region, which must exist.
  void pop(Ticks now) {
    Node* node = top_;
    const Ticks spent = std::max<Ticks>(now - node->start, 0);
    node->balance.add(node->start + spent);
    if (spent < node->shortest.get()) node->shortest.set(spent);
    if (spent > node->longest.get()) node->longest.set(spent);
    top_ = node->below;
    guess_ = &node->likely_next;
    if (is_main_ && fork_point_.get() == node->path) fork_point_.set(node->step.parent);
  }

  [[nodiscard]] const Node* top() const { return top_; }
  [[nodiscard]] bool top_is(std::string_view name) const {
    return top_ != nullptr && same_name(top_->step.name, name);
  }

  [[nodiscard]] PathId current_path() const {
    if (top_ != nullptr) return top_->path;
    if (parent_ != automatic_parent) return parent_;
    return is_main_ ? root_path : fork_point_.get();
  }

  void set_parent(PathId parent) { parent_ = parent; }

  /// Handles an end that is not of the innermost region: closes the one named with all inside it,
  /// or nothing if it is not open. Returns the fault, unless an earlier one already explains it.
  std::optional<std::string> recover(std::string_view name, Ticks now);

  void count_iteration();

  /// Closes and marks what is still open, and makes the lane ready for another thread.
  void vacate();

  /// What has happened since the last harvest, one entry for each node, always in the same order.
  /// Open regions count up to `now`; `is_last` marks them as left open.
  std::vector<Usage> harvest(Ticks now, bool is_last);

 private:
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
  [[nodiscard]] PathId outside_shared_work(const Step& step) const;

  /// The main thread's innermost region that is outside any OpenMP team: where parallel work
  /// starts.
  alignas(64) static inline Relaxed<PathId> fork_point_{root_path};

  Node* top_ = nullptr;
  Node* first_guess_ = nullptr;
  Node** guess_ = &first_guess_;
  PathId parent_ = automatic_parent;
  PathTable& paths_;
  const bool is_main_;

  std::unordered_map<Step, Node*, Step::Hash> by_step_;
  std::unordered_map<PathId, Node*> by_path_;
  std::vector<std::string_view> closed_early_;  ///< by recover(); their own ends may still come
  std::mutex nodes_mutex_;
  std::deque<Node> nodes_;
};

}  // namespace sonde::core
