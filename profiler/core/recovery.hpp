// Finding and closing regions out of turn, and the ends that come for them afterwards.
#pragma once

#include "core/call_stack.hpp"

namespace sonde::core {

/// Finds an open node by its name or type, without walking a deep stack again for every search.
/// Only the thread that holds the stack may call a function. Each returns null if no node fits.
class StackSearch {
 public:
  explicit StackSearch(const CallStack& stack) : stack_(stack) {}

  /// The callers close a node that they find by name or by type, which pays for the walk to it.
  Node* innermost(std::string_view name) noexcept {
    return walk([&](const Node& node) { return node.name == name; },
                [&](Node* node) { return names_.contains(name) ? node : nullptr; });
  }

  /// Or a folded node, which may stand for a node of the type.
  Node* innermost(RowType type) noexcept {
    Node* const top = stack_.top();
    if (top != nullptr && top->is_folded) return type.kind == FrameKind::barrier ? nullptr : top;
    return walk([&](const Node& node) { return node.type == type; },
                [&](Node* node) { return types_.contains(type.bits()) ? node : nullptr; });
  }

  /// Or a folded node.
  Node* innermost_loop() noexcept {
    Node* const top = stack_.top();
    return top == nullptr || top->loop != nullptr ? top : loop_below_top();
  }

 private:
  [[gnu::noinline]] Node* loop_below_top() noexcept {
    return walk([](const Node& node) { return node.loop != nullptr; },
                [&](Node* /*reached*/) { return visits_.back().loop; });
  }

  /// The innermost node that `fits`. Far from the top, `shortcut` gets the node that the walk has
  /// reached, and says where to go on.
  Node* walk(auto fits, auto shortcut) noexcept {
    constexpr std::size_t far_from_top = 64;
    Node* node = stack_.top();
    for (std::size_t steps = 1; node != nullptr && !fits(*node); ++steps) {
      node = node->below.get();
      if (steps == far_from_top && update_index()) node = shortcut(node);
    }
    return node;
  }

  /// Makes the index match the stack, in time for the changes since the last call. False if memory
  /// runs out.
  bool update_index() noexcept try {
    const Locking locking;
    for (; !visits_.empty(); visits_.pop_back()) {
      const Node& node = *visits_.back().node;
      if (node.is_open() && node.start == visits_.back().start) break;
      names_.erase(names_.find(node.name));
      types_.erase(types_.find(node.type.bits()));
    }
    const Visit known = visits_.empty() ? Visit{} : visits_.back();
    std::vector<Node*> entered;
    for (Node* node = stack_.top(); node != known.node && node != nullptr; node = node->below.get())
      entered.push_back(node);
    for (Node* loop = known.loop; !entered.empty(); entered.pop_back()) {
      Node* const node = entered.back();
      if (node->loop != nullptr) loop = node;
      names_.insert(node->name);
      types_.insert(node->type.bits());
      visits_.push_back({node, node->start, loop});
    }
    return true;
  } catch (const std::bad_alloc&) {
    visits_.clear();
    names_.clear();
    types_.clear();
    return false;
  }

  struct Visit {
    Node* node;
    Ticks start;
    Node* loop;  ///< the innermost loop at or below the node
  };

  const CallStack& stack_;
  std::vector<Visit> visits_;              ///< the outermost first
  std::multiset<std::string_view> names_;  ///< of `visits_`
  std::multiset<std::uint64_t> types_;     ///< of `visits_`
};

/// Only the thread that holds the stack may call a function, or another while that thread is idle.
class Recovery {
 public:
  Recovery(CallStack& stack, StackSearch& search) : stack_(stack), search_(search) {}

  /// Handles an end that is not of the innermost region: closes the region named with all inside
  /// it, or nothing if it is not open. Returns the fault, unless an earlier fault explains it.
  std::optional<std::string> end(std::string_view name, Ticks now) {
    Node* const top = stack_.top();
    if (stack_.top_stands_for(name)) {
      stack_.leave(*top, now);
      return std::nullopt;
    }
    const Node* named = search_.innermost(name);
    const auto early = closed_early_.find(name);
    if (named == nullptr && early != closed_early_.end()) {
      closed_early_.erase(early);
      return std::nullopt;
    }
    if (top == nullptr) return fmt::format("end of '{}' with no region open", name);
    std::string fault = fmt::format("end of '{}' while '{}' is open", name, top->name);
    close(named, now);
    return fault;
  }

  /// Closes `node`, if it is open, with all regions inside it. Their own ends may still come.
  void close(const Node* node, Ticks now) {
    Node* open = node != nullptr && node->is_open() ? stack_.top() : nullptr;
    while (open != nullptr && open != node) open = open->below.get();
    if (open == nullptr) return;
    for (bool is_first = true; stack_.top() != node; stack_.leave_top(now)) {
      if (stack_.top()->type.kind == FrameKind::barrier) continue;  // no end of its own comes
      if (std::exchange(is_first, false)) closed_early_.clear();
      try {
        closed_early_.insert(stack_.top()->name);
      } catch (const std::bad_alloc&) {
        continue;  // its own end will count as a mismatch
      }
    }
    stack_.leave(*open, now);
  }

  /// Closes all regions, and marks them as left open.
  void close_all(Ticks now) {
    for (; stack_.top() != nullptr; stack_.leave_top(now)) stack_.top()->left_open.set(true);
    closed_early_.clear();
  }

 private:
  CallStack& stack_;
  StackSearch& search_;
  std::multiset<std::string_view> closed_early_;  ///< by close(); their own ends may still come
};

}  // namespace sonde::core
