#include "core/thread_tree.hpp"

#include <fmt/core.h>

#include <utility>

#include "core/guest.hpp"
#include "core/host_memory.hpp"
#include "core/losses.hpp"
#include "core/memory_budget.hpp"

namespace sonde::core {

/// Outside OpenMP nothing tells where the main thread started the others. If it is itself in a
/// region of the name that a worker opens, it is doing its share of the same work, and the two
/// belong side by side.
PathId ThreadTree::outside_shared_work(const Step& step) const {
  for (PathId path = step.parent; path != root_path;) {
    const Step above = paths_.step(path);
    if (above.name == step.name) return above.parent;
    path = above.parent;
  }
  return step.parent;
}

Node& ThreadTree::node_at(PathId path) {
  Node*& slot = by_path_[path];
  if (slot != nullptr) return *slot;
  const Step stored = paths_.step(path);
  if (stored.kind == model::RowKind::loop) note_own_loop(stored.name);
  const std::scoped_lock lock(nodes_mutex_);
  slot = &nodes_.emplace_back();
  slot->step = stored;
  slot->path = path;
  slot->parent = stored.parent;
  slot->is_folded = model::limit::is_folded(stored.name);
  constexpr std::size_t bytes_in_maps = 112;
  memory_budget::note_taken(sizeof(Node) + bytes_in_maps + sizeof(Usage), sizeof(Usage));
  return *slot;
}

Node* ThreadTree::find(const Step& step) {
  Node* node = nullptr;
  if (const auto known = by_step_.find(step); known != by_step_.end()) {
    node = known->second;
  } else {
    const Locking locking;
    const bool is_guess =
        top() == nullptr && parent_.get() == automatic_parent && !in_openmp_team();
    Step wanted{is_guess ? outside_shared_work(step) : step.parent, step.kind, step.name};
    if (!memory_budget::may_grow()) {
      wanted = {wanted.parent, model::RowKind::region, model::limit::too_many};
      count_loss(Loss::folded_visits);
    }
    node = &node_at(paths_.intern(wanted));
    if (node->is_folded) {
      folded_name_ = std::hash<std::string_view>{}(step.name);
      return node;
    }
    by_step_[{step.parent, step.kind, node->step.name}] = node;
  }
  node->step.parent = step.parent;
  return node;
}

Node* ThreadTree::begin_inside(Node& folded, model::RowKind kind) {
  if (kind == model::RowKind::openmp_wait) return nullptr;
  ++folded.inner;
  return &folded;
}

Extras& ThreadTree::add_extras(Node& node) {
  const Locking locking;
  const std::scoped_lock lock(nodes_mutex_);
  if (node.extras == nullptr) {  // or a thread that helps with this loop has just added them
    Extras& extras = extras_.emplace_front();
    extras.cut_iterations.set(node.taken.iterations);
    extras.cut_ticks.set(node.taken.ticks);
    node.extras = &extras;
    memory_budget::note_taken(sizeof(Extras), sizeof(Extras));
  }
  return *node.extras;
}

void ThreadTree::before_begin(Node& node) noexcept {
  const model::Needs running = active.running.get();
  if ((running & model::need::host_memory) != 0) host_memory::refresh(Clock::now());
  node.note_memory_in_use();
  // Nsight shows the calls of CUDA, MPI and OpenMP by itself.
  const bool is_named_by_the_program =
      (model::source_of(node.step.kind) & ~model::need::kokkos) == 0;
  node.is_in_nvtx = (running & model::need::nvtx) != 0 && is_named_by_the_program;
  if (node.is_in_nvtx) active.nvtx_push.get()(node.step.name.data());
}

void ThreadTree::before_end(Node& node, Ticks now) noexcept {
  if ((active.running.get() & model::need::host_memory) != 0) host_memory::refresh(now);
  if (std::exchange(node.is_in_nvtx, false)) active.nvtx_pop.get()();
}

Node* ThreadTree::innermost(model::RowKind kind) const {
  Node* node = top();
  while (node != nullptr && node->step.kind != kind && !node->is_folded) node = node->below.get();
  return node != nullptr && node->is_folded && kind == model::RowKind::openmp_wait ? nullptr : node;
}

std::optional<std::string> ThreadTree::recover(std::string_view name, Ticks now) {
  const Node* named = top();
  if (named != nullptr && named->is_folded &&
      (named->inner > 0 || folded_name_ == std::hash<std::string_view>{}(name))) {
    pop(now);
    return std::nullopt;
  }
  while (named != nullptr && named->step.name != name) named = named->below.get();
  const auto early = std::ranges::find(closed_early_, name);
  if (named == nullptr && early != closed_early_.end()) {
    closed_early_.erase(early);
    return std::nullopt;
  }
  if (top() == nullptr) return fmt::format("end of '{}' with no region open", name);
  std::string fault = fmt::format("end of '{}' while '{}' is open", name, top()->step.name);
  close(named, now);
  return fault;
}

void ThreadTree::close(const Node* node, Ticks now) {
  const Node* open = top();
  while (open != nullptr && open != node) open = open->below.get();
  if (open == nullptr) return;
  for (bool is_first = true; top() != node; pop(now)) {
    top()->inner = 0;
    if (top()->step.kind == model::RowKind::openmp_wait) continue;  // no end of its own comes
    if (std::exchange(is_first, false)) closed_early_.clear();
    try {
      closed_early_.push_back(top()->step.name);
    } catch (const std::bad_alloc&) {
      continue;  // its own end will count as a mismatch
    }
  }
  pop(now);
}

void ThreadTree::count_traffic(Peer peer, std::uint64_t bytes) {
  auto meter = traffic_.find(peer);
  if (meter == traffic_.end()) [[unlikely]] {
    const Locking locking;
    const std::scoped_lock lock(nodes_mutex_);
    meter = traffic_.try_emplace(peer).first;
  }
  meter->second.add(bytes);
}

void ThreadTree::join_team(const Node& leader) {
  leave_team(nullptr);
  const std::scoped_lock lock(team_mutex_);
  team_ = {&leader, nullptr, parent_.get()};
  parent_.set(leader.parent);
  team_.row = begin(leader.step.kind, leader.step.name);
}

void ThreadTree::leave_team(const Node* leader) {
  const std::scoped_lock lock(team_mutex_);
  if (team_.leader == nullptr || (leader != nullptr && leader != team_.leader)) return;
  close(team_.row, Clock::now());
  parent_.set(std::exchange(team_, {}).parent_before);
}

void ThreadTree::vacate() {
  leave_team(nullptr);
  for (const Ticks now = Clock::now(); top() != nullptr; pop(now)) top()->left_open.set(true);
  closed_early_.clear();
  help_ = {};
  parent_.set(automatic_parent);
}

void ThreadTree::take_delta(Ticks now, bool is_last, std::span<ThreadDelta* const> totals) {
  const std::scoped_lock lock(nodes_mutex_);
  for (ThreadDelta* total : totals) total->nodes.resize(nodes_.size());
  try {
    for (std::size_t index = 0; index < nodes_.size(); ++index) {
      const Usage fresh = nodes_[index].take_delta(now, is_last);
      for (ThreadDelta* total : totals) total->nodes[index].add(fresh);
    }
    for (auto& [peer, meter] : traffic_) {
      const model::Amounts amounts = meter.take();
      if (amounts == model::Amounts{}) continue;
      for (ThreadDelta* total : totals) total->traffic[peer] += amounts;
    }
  } catch (const std::bad_alloc&) {
    count_loss(Loss::figures);
    throw;
  }
}

std::vector<PathId> ThreadTree::open_paths() const {
  std::vector<PathId> open;
  // Paths fall towards the outermost, which also ends a walk that the tree's thread has overtaken.
  for (const Node* node = top(); node != nullptr && (open.empty() || node->path < open.back());
       node = node->below.get()) {
    open.push_back(node->path);
  }
  std::ranges::reverse(open);
  return open;
}

}  // namespace sonde::core
