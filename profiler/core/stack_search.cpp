#include "core/stack_search.hpp"

#include "core/guest.hpp"

namespace sonde::core {

Node* StackSearch::walk(auto fits, auto shortcut) noexcept {
  constexpr std::size_t far_from_top = 64;
  Node* node = stack_.top();
  for (std::size_t steps = 1; node != nullptr && !fits(*node); ++steps) {
    node = node->below.get();
    if (steps == far_from_top && update_index()) node = shortcut(node);
  }
  return node;
}

// The callers close a node that they find by name or by type, which pays for the walk to it.

Node* StackSearch::innermost(std::string_view name) noexcept {
  return walk([&](const Node& node) { return node.name == name; },
              [&](Node* node) { return names_.contains(name) ? node : nullptr; });
}

Node* StackSearch::innermost(RowType type) noexcept {
  Node* const top = stack_.top();
  if (top != nullptr && top->is_folded) return type.kind == FrameKind::barrier ? nullptr : top;
  return walk([&](const Node& node) { return node.type == type; },
              [&](Node* node) { return types_.contains(type.bits()) ? node : nullptr; });
}

Node* StackSearch::loop_below_top() noexcept {
  return walk([](const Node& node) { return node.loop != nullptr; },
              [&](Node* /*reached*/) { return visits_.back().loop; });
}

bool StackSearch::update_index() noexcept try {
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

}  // namespace sonde::core
