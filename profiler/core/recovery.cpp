#include "core/recovery.hpp"

#include <fmt/core.h>

#include <utility>

namespace sonde::core {

std::optional<std::string> Recovery::end(std::string_view name, Ticks now) {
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

void Recovery::close(const Node* node, Ticks now) {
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

void Recovery::close_all(Ticks now) {
  for (; stack_.top() != nullptr; stack_.leave_top(now)) stack_.top()->left_open.set(true);
  closed_early_.clear();
}

}  // namespace sonde::core
