// The nodes of one tree, and their deltas. A delta looks only at the nodes that have changed: a
// node that merely stays open gains its time from the clock of each recording.
#pragma once

#include <chrono>
#include <functional>

#include "core/changes.hpp"

namespace sonde::core {

/// Only the owner of the nodes may call a function, except where the function says otherwise.
class NodeStore {
 public:
  NodeStore(Changes& changes, std::size_t thread) : changes_(changes), thread_(thread) {}

  Node* find(const Step& step);
  /// The node of a path, which is made if it is new. `step` is the path's, from the PathTable.
  Node& at(PathId path, const Step& step);

  void count(Node& node, model::MetricId amount, std::uint64_t bytes) {
    extras_of(node).amounts[amount.amount_index()].add(bytes);
    note_changed(node);
  }
  void add(Node& node, model::MetricId metric, double value);

  /// Any thread calls this after, and never before, it has changed a counter of the node.
  void note_changed(Node& node) noexcept {
    std::atomic_signal_fence(std::memory_order_seq_cst);
    if (node.next_changed.load(std::memory_order_relaxed) == nullptr) [[unlikely]] {
      link_changed(node);
    }
  }

  // Any thread may call the functions from here on.

  [[nodiscard]] std::size_t thread() const { return thread_; }
  /// The store's lock. The nodes that a thread finds while it holds the lock are complete.
  std::mutex& mutex() { return mutex_; }
  /// Makes the count for the iterations of a loop that several threads mark.
  SharedCount& share(Loop& loop);
  /// Lets a loop's first block begin at the last delta.
  void start_series(const Node& node);

  /// Marks the open nodes as left open; the children of the root only `with_top_level`. The next
  /// delta then looks at every node.
  void mark_left_open(bool with_top_level);
  using DeltaSink = std::function<void(const Totals&, const Details&)>;
  /// Gives `sink`, which must not throw, what has happened up to `now` since the last delta.
  /// `is_at_rest` says that the owner cannot be running. Call it under the Process's lock.
  void take_delta(Ticks now, bool is_at_rest, const DeltaSink& sink) noexcept;

  std::atomic<NodeStore*> next_changed{nullptr};  ///< any thread, through a ChangedList

 private:
  Extras& extras_of(Node& node) {
    Extras* const extras = node.extras;
    return extras != nullptr ? *extras : add_extras(node);
  }
  Extras& add_extras(Node& node);
  [[gnu::cold]] void link_changed(Node& node) noexcept;
  void take(Node& node, Ticks now, const DeltaSink& sink) noexcept;

  Changes& changes_;
  const std::size_t thread_;
  ChangedList<Node> changed_;
  model::FlatIndex index_;  ///< of `nodes_` by their steps; the owner's alone

  std::mutex mutex_;        ///< guards the members below
  std::deque<Node> nodes_;  ///< the owner, which alone appends, reads it without the lock
  std::forward_list<Loop> loops_;
  std::forward_list<Extras> extras_;
  std::forward_list<SharedCount> shared_counts_;
  bool takes_all_ = false;

  /// note_changed() has no fence. It may find a node still listed while the change is on its way
  /// from the processor's store buffer, and so is missed by the delta that unlists the node. Later
  /// deltas therefore look at the node again, until far more time has passed than a store takes.
  struct Unlisted {
    Node* node;
    std::chrono::steady_clock::time_point until;
  };
  std::deque<Unlisted> unlisted_;
};

}  // namespace sonde::core
