// One thread's call tree, and the parts that work on it.
#pragma once

#include "core/iterations.hpp"
#include "core/team_member.hpp"
#include "core/traffic.hpp"

namespace sonde::core {

/// One thread at a time holds a tree. Each part says what other threads may do with it.
class ThreadTree {
 public:
  /// The main thread's number is 0.
  ThreadTree(PathTable& paths, Changes& changes, std::size_t number)
      : stack(paths, nodes, iterations, number == 0), nodes(changes, number) {}

  /// Closes and marks what is still open, and makes the tree ready for another thread.
  void vacate() {
    team.leave(nullptr);
    recovery.close_all(Clock::now());
    iterations.stop_helping();
    stack.set_parent(CallStack::automatic_parent);
  }

  CallStack stack;
  NodeStore nodes;
  StackSearch search{stack};
  IterationCounter iterations{stack, search, nodes};
  Recovery recovery{stack, search};
  TeamMember team{stack, recovery};
  Traffic traffic;
};

}  // namespace sonde::core
