// Where a delta has to look, so that it takes time for what has changed and for nothing else.
#pragma once

#include <list>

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

}  // namespace sonde::core
