// Closing regions out of turn, and the ends that come for them afterwards.
#pragma once

#include <optional>

#include "core/stack_search.hpp"

namespace sonde::core {

/// Only the thread that holds the stack may call a function, or another while that thread is idle.
class Recovery {
 public:
  Recovery(CallStack& stack, StackSearch& search) : stack_(stack), search_(search) {}

  /// Handles an end that is not of the innermost region: closes the region named with all inside
  /// it, or nothing if it is not open. Returns the fault, unless an earlier fault explains it.
  std::optional<std::string> end(std::string_view name, Ticks now);
  /// Closes `node`, if it is open, with all regions inside it. Their own ends may still come.
  void close(const Node* node, Ticks now);
  /// Closes all regions, and marks them as left open.
  void close_all(Ticks now);

 private:
  CallStack& stack_;
  StackSearch& search_;
  std::multiset<std::string_view> closed_early_;  ///< by close(); their own ends may still come
};

}  // namespace sonde::core
