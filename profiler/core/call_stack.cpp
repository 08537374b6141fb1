#include "core/call_stack.hpp"

#include "core/guest.hpp"
#include "core/iterations.hpp"
#include "core/losses.hpp"
#include "core/memory_budget.hpp"

namespace sonde::core {

/// Outside OpenMP nothing tells where the main thread started the others. If it is itself in a
/// region of the name that a worker opens, it is doing its share of the same work, and the two
/// belong side by side.
PathId CallStack::outside_shared_work(const Step& step) const {
  for (PathId path = step.parent; path != root_path;) {
    const Step above = paths_.step(path);
    if (above.name == step.name) return above.parent;
    path = above.parent;
  }
  return step.parent;
}

Node* CallStack::find(const Step& step) {
  const bool is_parent_guessed =
      top() == nullptr && parent_.get() == automatic_parent && !in_openmp_team();
  const auto moved = is_parent_guessed ? moved_.find(step) : moved_.end();
  Node* node = moved != moved_.end() ? moved->second : nodes_.find(step);
  if (node == nullptr) node = &make_node(step, is_parent_guessed);
  if (node->is_folded) {
    folded_name_ = std::hash<std::string_view>{}(step.name);
  } else {
    node->asked_parent = step.parent;
  }
  return node;
}

Node& CallStack::make_node(const Step& step, bool is_parent_guessed) {
  const Locking locking;
  Step wanted{is_parent_guessed ? outside_shared_work(step) : step.parent, step.type, step.name};
  if (!memory_budget::may_grow()) {
    wanted = {wanted.parent, FrameKind::region, model::limit::too_many};
    count_loss(Loss::folded_visits);
  }
  const PathId path = paths_.intern(wanted);
  const Step stored = paths_.step(path);
  if (stored.type.kind == FrameKind::loop) iterations_.note_own_loop(stored.name);
  Node& node = nodes_.at(path, stored);
  if (!node.is_folded && node.parent != step.parent)
    moved_[{step.parent, step.type, node.name}] = &node;
  return node;
}

Node* CallStack::enter_folded(RowType type) {
  if (type.kind == FrameKind::barrier) return nullptr;
  ++folded_depth_;
  return top();
}

void CallStack::leave_top(Ticks now) {
  folded_depth_ = 0;
  leave(*top(), now);
}

bool CallStack::top_stands_for(std::string_view name) const {
  return top() != nullptr && top()->is_folded &&
         (folded_depth_ > 0 || folded_name_ == std::hash<std::string_view>{}(name));
}

std::vector<Node*> CallStack::open_nodes() const {
  std::vector<Node*> open;
  const std::scoped_lock lock(nodes_.mutex());
  // Paths fall towards the outermost, which also ends a walk that the stack's thread has overtaken.
  for (Node* node = top(); node != nullptr && (open.empty() || node->path < open.back()->path);
       node = node->below.get()) {
    open.push_back(node);
  }
  return open;
}

}  // namespace sonde::core
