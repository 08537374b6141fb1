// The nodes of one tree, and their deltas. A delta looks only at the nodes that have changed: a
// node that merely stays open gains its time from the clock of each recording.
#pragma once

#include <functional>
#include <list>

#include "core/losses.hpp"
#include "core/node.hpp"

namespace sonde::core {

/// A set that takes no lock and no memory. An item's `next_changed` is null unless the item is in
/// the list, where the last item points to itself.
template <class Item>
class ChangedList {
 public:
  /// Any thread may call this.
  void insert(Item& item) noexcept {
    if (Item* none = nullptr; !item.next_changed.compare_exchange_strong(none, &item)) return;
    Item* first = first_;
    do {
      item.next_changed.store(first != nullptr ? first : &item, std::memory_order_relaxed);
    } while (!first_.compare_exchange_weak(first, &item));
  }

  /// Takes each item out, and then calls `visit`, which must not throw. One thread at a time.
  void drain(auto visit) {
    for (Item* next = first_.exchange(nullptr); Item* const item = next;) {
      next = item->next_changed.exchange(nullptr);
      if (next == item) next = nullptr;
      visit(*item);
    }
  }

 private:
  std::atomic<Item*> first_{nullptr};
};

/// The nodes that deltas have found newly open or newly closed, from which a recording that was
/// stopped learns which of its paths gain time now. The Process's lock guards it.
class Switches {
 public:
  /// False if there is no memory to note it.
  bool note(std::size_t thread, const Node& node, Ticks now) noexcept try {
    auto& place = places_.try_emplace(&node, latest_first_.end()).first->second;
    if (place == latest_first_.end()) place = latest_first_.insert(place, {thread, &node, now});
    place->time = now;
    latest_first_.splice(latest_first_.begin(), latest_first_, place);
    return true;
  } catch (const std::bad_alloc&) {
    return false;
  }

  /// Calls `visit(thread, path, is_open)` for each node that has switched at `time` or later.
  void for_each_since(Ticks time, auto visit) const {
    for (const Switch& one : latest_first_) {
      if (one.time < time) return;
      visit(one.thread, one.node->path, one.node->taken_ticks_minus_start < 0);
    }
  }

 private:
  struct Switch {
    std::size_t thread;
    const Node* node;
    Ticks time;
  };
  std::list<Switch> latest_first_;
  std::unordered_map<const Node*, std::list<Switch>::iterator> places_;
};

class NodeStore;

/// What the stores of a process share.
struct Changes {
  ChangedList<NodeStore> stores;
  Switches switches;
  Relaxed<Ticks> last_delta;  ///< set under the Process's lock; any thread reads it
};

/// Only the owner of the nodes may call a function, except where the function says otherwise.
class NodeStore {
 public:
  NodeStore(Changes& changes, std::size_t thread) : changes_(changes), thread_(thread) {}

  Node* find(const Step& step) {
    const auto found = index_.find(Step::Hash{}(step),
                                   [&](std::uint32_t id) { return nodes_[id].step() == step; });
    return found ? &nodes_[*found] : nullptr;
  }

  /// The node of a path, which is made if it is new. `step` is the path's, from the PathTable.
  Node& at(PathId path, const Step& step) {
    const auto hash_of = [&](std::uint32_t id) { return Step::Hash{}(nodes_[id].step()); };
    index_.extend_to(nodes_.size(), hash_of);  // if memory ran out below, it lacks the last node
    if (Node* known = find(step)) return *known;
    const bool is_folded = model::limit::is_folded(step.name);
    const std::scoped_lock lock(mutex_);
    Loop* const loop =
        step.type.kind == FrameKind::loop || is_folded ? &loops_.emplace_front() : nullptr;
    Node& node = nodes_.emplace_back();
    node.name = step.name;
    node.loop = loop;
    node.path = path;
    node.parent = node.asked_parent = step.parent;
    node.type = step.type;
    node.is_folded = is_folded;
    link_changed(node);                   // now, and not in the time of its first visit
    constexpr std::size_t overhead = 20;  // of a deque and of a FlatIndex, for each item
    constexpr std::size_t in_recording = sizeof(Totals) + overhead;
    const std::size_t of_loop = loop != nullptr ? sizeof(Loop) + sizeof(Details) : 0;
    memory_budget::note_taken(sizeof(Node) + overhead + in_recording + of_loop, in_recording);
    index_.extend_to(nodes_.size(), hash_of);
    return node;
  }

  void count(Node& node, model::MetricId amount, std::uint64_t bytes) {
    extras_of(node).amounts[amount.amount_index()].add(bytes);
    note_changed(node);
  }

  void add(Node& node, model::MetricId metric, double value) {
    auto& sums = extras_of(node).sums;
    auto sum = std::ranges::find(sums, metric, &Extras::Sum::metric);
    if (sum == sums.end()) {
      const MarkedLock lock(mutex_);
      sum = sums.emplace_after(sums.before_begin());
      sum->metric = metric;
    }
    sum->total.add(value);
    note_changed(node);
  }

  /// Any thread calls this after, and never before, it has changed a counter of the node.
  void note_changed(Node& node) noexcept {
    std::atomic_signal_fence(std::memory_order_seq_cst);
    if (node.next_changed.load(std::memory_order_relaxed) == nullptr) [[unlikely]]
      link_changed(node);
  }

  // Any thread may call the functions from here on.

  [[nodiscard]] std::size_t thread() const { return thread_; }
  /// The store's lock. The nodes that a thread finds while it holds the lock are complete.
  std::mutex& mutex() { return mutex_; }

  /// Makes the count for the iterations of a loop that several threads mark.
  SharedCount& share(Loop& loop) {
    const MarkedLock lock(mutex_);
    if (loop.shared == nullptr) loop.shared = &shared_counts_.emplace_front();
    return *loop.shared;
  }

  /// Lets a loop's first block begin at the last delta.
  void start_series(const Node& node) {
    const MarkedLock lock(mutex_);
    if (node.loop->has_series.get()) return;  // another thread has just started it
    const Ticks last_delta = changes_.last_delta.get();
    node.loop->cut_iterations.set(node.loop->taken_iterations);
    node.loop->cut_ticks.set(ticks_at(last_delta, node.taken_ticks_minus_start));
    node.loop->has_series.set(true);
  }

  /// Marks the open nodes as left open; the children of the root only `with_top_level`. The next
  /// delta then looks at every node.
  void mark_left_open(bool with_top_level) {
    const std::scoped_lock lock(mutex_);
    for (Node& node : nodes_) {
      if (node.is_open() && (with_top_level || node.parent != root_path)) node.left_open.set(true);
    }
    takes_all_ = true;  // exit() may come from a signal handler, before a note_changed()
    changes_.stores.insert(*this);
  }

  using DeltaSink = std::function<void(const Totals&, const Details&)>;

  /// Gives `sink`, which must not throw, what has happened up to `now` since the last delta.
  /// `is_at_rest` says that the owner cannot be running. Call it under the Process's lock.
  void take_delta(Ticks now, bool is_at_rest, const DeltaSink& sink) noexcept {
    using std::chrono::steady_clock;
    constexpr std::chrono::microseconds longer_than_a_store{200};
    const std::scoped_lock lock(mutex_);
    if (!unlisted_.empty()) {
      const steady_clock::time_point time = steady_clock::now();
      for (const Unlisted& one : unlisted_) take(*one.node, now, sink);
      while (!unlisted_.empty() && (is_at_rest || unlisted_.front().until < time))
        unlisted_.pop_front();
    }
    changed_.drain([&](Node& node) {
      take(node, now, sink);
      try {
        if (!is_at_rest) unlisted_.push_back({&node, steady_clock::now() + longer_than_a_store});
      } catch (const std::bad_alloc&) {
        note_changed(node);
      }
    });
    if (!unlisted_.empty()) changes_.stores.insert(*this);
    if (std::exchange(takes_all_, false)) {
      for (Node& node : nodes_) take(node, now, sink);
    }
  }

  std::atomic<NodeStore*> next_changed{nullptr};  ///< any thread, through a ChangedList

 private:
  /// A node's whole time up to `time`, if it is not entered or left before then.
  static Ticks ticks_at(Ticks time, Ticks ticks_minus_start) {
    return ticks_minus_start < 0 ? ticks_minus_start + time : ticks_minus_start;
  }

  Extras& extras_of(Node& node) {
    Extras* const extras = node.extras;
    return extras != nullptr ? *extras : add_extras(node);
  }

  [[gnu::cold]] Extras& add_extras(Node& node) {
    const MarkedLock lock(mutex_);
    node.extras = &extras_.emplace_front();
    memory_budget::note_taken(sizeof(Extras) + sizeof(Details), sizeof(Extras));
    return extras_.front();
  }

  [[gnu::cold, gnu::noinline]] void link_changed(Node& node) noexcept {
    changed_.insert(node);
    changes_.stores.insert(*this);
  }

  /// A second call in the same delta adds only what has happened since the first.
  void take(Node& node, Ticks now, const DeltaSink& sink) noexcept {
    const Ticks before = node.taken_ticks_minus_start;
    const Ticks counter = node.ticks_minus_start.get();
    const Ticks ticks =
        std::max(ticks_at(now, counter), ticks_at(changes_.last_delta.get(), before));
    const bool was_open = before < 0;
    // Each delta ends a block of a time series, so such a loop is not left to the clock.
    bool is_open = counter < 0 && (node.loop == nullptr || !node.loop->has_series.get());
    if (is_open != was_open && !changes_.switches.note(thread_, node, now)) is_open = false;
    if (counter < 0) node.note_memory_in_use();
    if (counter < 0 && !is_open) note_changed(node);
    node.taken_ticks_minus_start = is_open ? ticks - now : ticks;

    // A visit that is resumed is counted for a moment, and then taken back.
    const std::uint64_t visits = std::max(node.visits.get(), node.taken_visits);
    const Totals totals{node.path,
                        is_open,
                        node.left_open.get() && node.left_open.take(),
                        ticks - ticks_at(now, before),
                        visits - std::exchange(node.taken_visits, visits),
                        node.visit_ticks.take()};
    Details details;
    try {
      node.take_details(ticks, details);
    } catch (const std::bad_alloc&) {
      count_loss(Loss::figures);
    }
    if (totals != Totals{node.path, was_open} || details != Details{}) sink(totals, details);
  }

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
