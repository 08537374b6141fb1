#include "core/lane.hpp"

#include <fmt/core.h>

#include <utility>

#include "core/guest.hpp"

namespace sonde::core {

/// Outside OpenMP nothing tells where the main thread started the others. If it is itself in a
/// region of the name that a worker opens, it is doing its share of the same work, and the two
/// belong side by side.
PathId Lane::outside_shared_work(const Step& step) const {
  for (PathId path = step.parent; path != root_path;) {
    const Step above = paths_.step(path);
    if (above.name == step.name) return above.parent;
    path = above.parent;
  }
  return step.parent;
}

Node* Lane::find(const Step& step) {
  Node* node = nullptr;
  if (const auto known = by_step_.find(step); known != by_step_.end()) {
    node = known->second;
  } else {
    const Locking locking;
    const bool is_guess = top_ == nullptr && parent_ == automatic_parent && !in_openmp_team();
    const PathId path =
        paths_.intern({is_guess ? outside_shared_work(step) : step.parent, step.kind, step.name});
    Node*& slot = by_path_[path];
    if (slot == nullptr) {
      const Step stored = paths_.step(path);
      const std::scoped_lock lock(nodes_mutex_);
      slot = &nodes_.emplace_back();
      slot->step = stored;
      slot->path = path;
    }
    node = slot;
    by_step_[{step.parent, step.kind, node->step.name}] = node;
  }
  node->step.parent = step.parent;
  return node;
}

std::optional<std::string> Lane::recover(std::string_view name, Ticks now) {
  const Node* named = top_;
  while (named != nullptr && named->step.name != name) named = named->below;
  const auto early = std::ranges::find(closed_early_, name);
  if (named == nullptr && early != closed_early_.end()) {
    closed_early_.erase(early);
    return std::nullopt;
  }
  if (top_ == nullptr) return fmt::format("end of '{}' with no region open", name);
  std::string fault = fmt::format("end of '{}' while '{}' is open", name, top_->step.name);
  if (named != nullptr) {
    closed_early_.clear();
    for (; top_ != named; pop(now)) closed_early_.push_back(top_->step.name);
    pop(now);
  }
  return fault;
}

void Lane::count_iteration() {
  Node* node = top_;
  while (node != nullptr && node->step.kind != model::RowKind::loop) node = node->below;
  if (node != nullptr) node->iterations.add(1);
}

void Lane::vacate() {
  for (const Ticks now = Clock::now(); top_ != nullptr; pop(now)) top_->left_open.set(true);
  closed_early_.clear();
  parent_ = automatic_parent;
}

std::vector<Usage> Lane::harvest(Ticks now, bool is_last) {
  const std::scoped_lock lock(nodes_mutex_);
  std::vector<Usage> fresh;
  fresh.reserve(nodes_.size());
  for (Node& node : nodes_) {
    const auto take = [](auto& seen, auto total) { return total - std::exchange(seen, total); };
    const Ticks balance = node.balance.get();
    const bool is_open = balance < 0;
    const Ticks ticks = std::max(is_open ? balance + now : balance, node.harvested.ticks);
    fresh.push_back({node.path,
                     take(node.harvested.ticks, ticks),
                     take(node.harvested.visits, node.visits.get()),
                     take(node.harvested.iterations, node.iterations.get()),
                     {static_cast<std::uint64_t>(node.shortest.get()),
                      static_cast<std::uint64_t>(node.longest.get())},
                     node.left_open.get() || (is_open && is_last)});
    // A visit that ends at this very moment may miss the range; its time is never lost.
    node.shortest.set(std::numeric_limits<Ticks>::max());
    node.longest.set(0);
    node.left_open.set(false);
  }
  return fresh;
}

}  // namespace sonde::core
