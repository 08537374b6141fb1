// Finds an open node by its name or type, without walking a deep stack again for every search.
#pragma once

#include <set>

#include "core/call_stack.hpp"

namespace sonde::core {

/// Only the thread that holds the stack may call a function. Each returns null if no node fits.
class StackSearch {
 public:
  explicit StackSearch(const CallStack& stack) : stack_(stack) {}

  Node* innermost(std::string_view name) noexcept;
  /// Or a folded node, which may stand for a node of the type.
  Node* innermost(RowType type) noexcept;
  /// Or a folded node.
  Node* innermost_loop() noexcept {
    Node* const top = stack_.top();
    return top == nullptr || top->loop != nullptr ? top : loop_below_top();
  }

 private:
  Node* loop_below_top() noexcept;
  /// The innermost node that `fits`. Far from the top, `shortcut` gets the node that the walk has
  /// reached, and says where to go on.
  Node* walk(auto fits, auto shortcut) noexcept;
  /// Makes the index match the stack, in time for the changes since the last call. False if memory
  /// runs out.
  bool update_index() noexcept;

  struct Visit {
    Node* node;
    Ticks start;
    Node* loop;  ///< the innermost loop at or below the node
  };

  const CallStack& stack_;
  std::vector<Visit> visits_;              ///< the outermost first
  std::multiset<std::string_view> names_;  ///< of `visits_`
  std::multiset<std::uint32_t> types_;     ///< of `visits_`
};

}  // namespace sonde::core
