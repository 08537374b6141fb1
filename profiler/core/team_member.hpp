// A worker's row for the team that it is in.
#pragma once

#include "core/recovery.hpp"

namespace sonde::core {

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

}  // namespace sonde::core
