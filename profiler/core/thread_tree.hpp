// One thread's call tree, and the parts that work on it.
#pragma once

#include "core/iterations.hpp"
#include "core/recording.hpp"
#include "core/watchers.hpp"

namespace sonde::core {

/// A worker's row for the team that it is in.
class TeamMember {
 public:
  TeamMember(CallStack& stack, Recovery& recovery) : stack_(stack), recovery_(recovery) {}

  /// The worker opens a row on the path of `leader`, a node of another thread.
  void join(const Node& leader) {
    leave(nullptr);
    const std::scoped_lock lock(mutex_);
    leader_ = &leader;
    row_ = nullptr;
    parent_before_ = stack_.parent();
    stack_.set_parent(leader.parent);
    row_ = stack_.enter(leader.type, leader.name);
  }

  /// Closes the worker's row in the team of `leader`, or with null in any team. Another thread may
  /// call this while the worker is idle.
  void leave(const Node* leader) {
    const std::scoped_lock lock(mutex_);
    if (leader_ == nullptr || (leader != nullptr && leader != leader_)) return;
    recovery_.close(row_, Clock::now());
    stack_.set_parent(parent_before_);
    leader_ = nullptr;
  }

 private:
  CallStack& stack_;
  Recovery& recovery_;
  std::mutex mutex_;  ///< guards the members below, between the worker and its leader's thread
  const Node* leader_ = nullptr;
  const Node* row_ = nullptr;
  PathId parent_before_ = CallStack::automatic_parent;
};

/// The bytes that one thread has exchanged with each other process.
class Traffic {
 public:
  /// Only the thread that holds the tree may call this.
  void count(Peer peer, std::uint64_t bytes) {
    auto counter = counters_.find(peer);
    if (counter == counters_.end()) [[unlikely]] {
      const MarkedLock lock(mutex_);
      counter = counters_.try_emplace(peer).first;
    }
    counter->second.add(bytes);
  }

  /// Calls `sink(peer, amounts)` with what is new since the last delta. Any thread may call this.
  void take_delta(auto sink) {
    const std::scoped_lock lock(mutex_);
    for (auto& [peer, counter] : counters_) {
      if (const model::Amounts amounts = counter.take(); amounts != model::Amounts{})
        sink(peer, amounts);
    }
  }

 private:
  std::mutex mutex_;
  std::map<Peer, AmountCounter> counters_;  ///< grows, and is read by other threads, under `mutex_`
};

/// One thread at a time holds a tree. Each part says what other threads may do with it.
class ThreadTree {
 public:
  /// The main thread's number is 0.
  ThreadTree(PathTable& paths, Changes& changes, std::size_t number)
      : stack(paths, nodes, number == 0, [this](auto name) { iterations.note_own_loop(name); }),
        nodes(changes, number),
        iterations(paths, stack, search, nodes) {}

  /// Closes and marks what is still open, and makes the tree ready for another thread.
  void vacate() {
    team.leave(nullptr);
    recovery.close_all(Clock::now());
    iterations.stop_helping();
    watchers.program.release_all();
    watchers.io.forget();
    stack.set_parent(CallStack::automatic_parent);
  }

  CallStack stack;
  NodeStore nodes;
  StackSearch search{stack};
  IterationCounter iterations;
  Recovery recovery{stack, search};
  TeamMember team{stack, recovery};
  Traffic traffic;
  Watchers watchers;

  // Under the Process's lock:
  pid_t holder = 0;                         ///< 0 while no thread holds the tree
  std::vector<std::uint32_t> last_allowed;  ///< the processors of the last holder that ended
};

}  // namespace sonde::core
