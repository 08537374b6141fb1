#include "core/node_store.hpp"

#include <utility>

#include "core/guest.hpp"
#include "core/losses.hpp"
#include "core/memory_budget.hpp"

namespace sonde::core {
namespace {

/// A node's whole time up to `time`, if it is not entered or left before then.
Ticks ticks_at(Ticks time, Ticks ticks_minus_start) {
  return ticks_minus_start < 0 ? ticks_minus_start + time : ticks_minus_start;
}

}  // namespace

Node* NodeStore::find(const Step& step) {
  const auto found =
      index_.find(Step::Hash{}(step), [&](std::uint32_t id) { return nodes_[id].step() == step; });
  return found ? &nodes_[*found] : nullptr;
}

Node& NodeStore::at(PathId path, const Step& step) {
  const auto hash_of = [&](std::uint32_t id) { return Step::Hash{}(nodes_[id].step()); };
  index_.extend_to(nodes_.size(), hash_of);  // if memory ran out below, it lacks the last node
  if (Node* known = find(step)) return *known;
  const bool is_folded = model::limit::is_folded(step.name);
  const std::scoped_lock lock(mutex_);
  Loop* const loop =
      step.type.kind == FrameKind::loop || is_folded ? &loops_.emplace_front() : nullptr;
  Node& node = nodes_.emplace_back();
  node.name = step.name;
  node.loop = loop;
  node.path = path;
  node.parent = node.asked_parent = step.parent;
  node.type = step.type;
  node.is_folded = is_folded;
  link_changed(node);                   // now, and not in the time of its first visit
  constexpr std::size_t overhead = 20;  // of a deque and of a FlatIndex, for each item
  constexpr std::size_t in_recording = sizeof(Totals) + overhead;
  const std::size_t of_loop = loop != nullptr ? sizeof(Loop) + sizeof(Details) : 0;
  memory_budget::note_taken(sizeof(Node) + overhead + in_recording + of_loop, in_recording);
  index_.extend_to(nodes_.size(), hash_of);
  return node;
}

void NodeStore::add(Node& node, model::MetricId metric, double value) {
  auto& sums = extras_of(node).sums;
  auto sum = std::ranges::find(sums, metric, &Extras::Sum::metric);
  if (sum == sums.end()) {
    const Locking locking;
    const std::scoped_lock lock(mutex_);
    sum = sums.emplace_after(sums.before_begin());
    sum->metric = metric;
  }
  sum->total.add(value);
  note_changed(node);
}

Extras& NodeStore::add_extras(Node& node) {
  const Locking locking;
  const std::scoped_lock lock(mutex_);
  node.extras = &extras_.emplace_front();
  memory_budget::note_taken(sizeof(Extras) + sizeof(Details), sizeof(Extras));
  return extras_.front();
}

SharedCount& NodeStore::share(Loop& loop) {
  const Locking locking;
  const std::scoped_lock lock(mutex_);
  if (loop.shared == nullptr) loop.shared = &shared_counts_.emplace_front();
  return *loop.shared;
}

void NodeStore::start_series(const Node& node) {
  const Locking locking;
  const std::scoped_lock lock(mutex_);
  if (node.loop->has_series.get()) return;  // another thread has just started it
  const Ticks last_delta = changes_.last_delta.get();
  node.loop->cut_iterations.set(node.loop->taken_iterations);
  node.loop->cut_ticks.set(ticks_at(last_delta, node.taken_ticks_minus_start));
  node.loop->has_series.set(true);
}

void NodeStore::link_changed(Node& node) noexcept {
  changed_.insert(node);
  changes_.stores.insert(*this);
}

void NodeStore::mark_left_open(bool with_top_level) {
  const std::scoped_lock lock(mutex_);
  for (Node& node : nodes_) {
    if (node.is_open() && (with_top_level || node.parent != root_path)) node.left_open.set(true);
  }
  takes_all_ = true;  // exit() may come from a signal handler, before a note_changed()
  changes_.stores.insert(*this);
}

void NodeStore::take_delta(Ticks now, bool is_at_rest, const DeltaSink& sink) noexcept {
  using std::chrono::steady_clock;
  constexpr std::chrono::microseconds longer_than_a_store{200};
  const std::scoped_lock lock(mutex_);
  if (!unlisted_.empty()) {
    const steady_clock::time_point time = steady_clock::now();
    for (const Unlisted& one : unlisted_) take(*one.node, now, sink);
    while (!unlisted_.empty() && (is_at_rest || unlisted_.front().until < time))
      unlisted_.pop_front();
  }
  changed_.drain([&](Node& node) {
    take(node, now, sink);
    try {
      if (!is_at_rest) unlisted_.push_back({&node, steady_clock::now() + longer_than_a_store});
    } catch (const std::bad_alloc&) {
      note_changed(node);
    }
  });
  if (!unlisted_.empty()) changes_.stores.insert(*this);
  if (std::exchange(takes_all_, false)) {
    for (Node& node : nodes_) take(node, now, sink);
  }
}

/// A second call in the same delta adds only what has happened since the first.
void NodeStore::take(Node& node, Ticks now, const DeltaSink& sink) noexcept {
  const Ticks before = node.taken_ticks_minus_start;
  const Ticks counter = node.ticks_minus_start.get();
  const Ticks ticks = std::max(ticks_at(now, counter), ticks_at(changes_.last_delta.get(), before));
  const bool was_open = before < 0;
  // Each delta ends a block of a time series, so such a loop is not left to the clock.
  bool is_open = counter < 0 && (node.loop == nullptr || !node.loop->has_series.get());
  if (is_open != was_open && !changes_.switches.note(thread_, node, now)) is_open = false;
  if (counter < 0) node.note_memory_in_use();
  if (counter < 0 && !is_open) note_changed(node);
  node.taken_ticks_minus_start = is_open ? ticks - now : ticks;

  // A visit that is resumed is counted for a moment, and then taken back.
  const std::uint64_t visits = std::max(node.visits.get(), node.taken_visits);
  const Totals totals{node.path,
                      is_open,
                      node.left_open.get() && node.left_open.take(),
                      ticks - ticks_at(now, before),
                      visits - std::exchange(node.taken_visits, visits),
                      node.visit_ticks.take()};
  Details details;
  try {
    node.take_details(ticks, details);
  } catch (const std::bad_alloc&) {
    count_loss(Loss::figures);
  }
  if (totals != Totals{node.path, was_open} || details != Details{}) sink(totals, details);
}

}  // namespace sonde::core
