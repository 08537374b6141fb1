#include "core/node.hpp"

#include <utility>

namespace sonde::core {
namespace {

template <class T>
T since(T& seen, T total) {
  return total - std::exchange(seen, total);
}

}  // namespace

void Usage::add(const Usage& fresh) {
  path = fresh.path;
  ticks += fresh.ticks;
  visits += fresh.visits;
  iterations += fresh.iterations;
  visit_ticks.merge(fresh.visit_ticks);
  left_open = left_open || fresh.left_open;
  model::raise_to(peaks, fresh.peaks);
  model::add_to(uses, fresh.uses);
  model::add_to(tallies, fresh.tallies);
  for (const model::Block& block : fresh.blocks) append_block(blocks, block);
}

std::uint64_t SharedCount::sum() const {
  std::uint64_t total = 0;
  for (const Shard& shard : shards_) total += shard.count.load(std::memory_order_relaxed);
  return total;
}

model::Range RangeMeter::take() {
  const model::Range range{least_.get(), most_.get()};
  least_.set(model::Range{}.least);
  most_.set(0);
  return range;
}

model::Amounts Meter::take() {
  return {since(taken_count_, count_.get()), since(taken_bytes_, bytes_.get()), sizes_.take()};
}

bool append_block(std::vector<model::Block>& blocks, model::Block block) {
  constexpr std::size_t most = 4096;
  blocks.push_back(block);
  if (blocks.size() < most) return false;
  for (std::size_t pair = 0; pair < most / 2; ++pair) {
    const model::Block first = blocks[2 * pair];
    const model::Block second = blocks[2 * pair + 1];
    blocks[pair] = {first.iterations + second.iterations, first.ns + second.ns};
  }
  blocks.resize(most / 2);
  return true;
}

void Extras::cut(std::uint64_t iterations, Ticks ticks) {
  ticks = std::max(ticks, cut_ticks.get());
  iterations = std::max(iterations, cut_iterations.get());
  const model::Block block{iterations - cut_iterations.get(),
                           static_cast<std::uint64_t>(ticks - cut_ticks.get())};
  if (block != model::Block{} && append_block(blocks, block)) doublings.add(1);
  cut_iterations.set(iterations);
  cut_ticks.set(ticks);
}

Usage Node::take_delta(Ticks now, bool is_last) {
  const Ticks owed = ticks_minus_start.get();
  const bool was_open = owed < 0;
  const Ticks ticks = std::max(was_open ? owed + now : owed, taken.ticks);
  if (was_open) note_memory_in_use();
  // A visit that is resumed is counted for a moment, and then taken back.
  Usage fresh{path,
              since(taken.ticks, ticks),
              since(taken.visits, std::max(visits.get(), taken.visits)),
              since(taken.iterations, all_iterations()),
              visit_ticks.take(),
              left_open.take() || (was_open && is_last),
              {peaks[0].take(), peaks[1].take()},
              {},
              {},
              {}};
  Extras* const rare = extras;
  if (rare == nullptr) return fresh;
  for (std::size_t use = 0; use < model::use_count; ++use) {
    const model::Amounts amounts = rare->meters[use].take();
    if (amounts != model::Amounts{}) fresh.uses[static_cast<model::Use>(use)] = amounts;
  }
  for (std::size_t tally = 0; tally < model::tally_count; ++tally) {
    const double more = since(rare->taken_sums[tally], rare->tallies[tally].get());
    if (more > 0) fresh.tallies[static_cast<model::Tally>(tally)] = more;
  }
  if (step.kind == model::RowKind::loop) {
    rare->cut(taken.iterations, ticks);
    fresh.blocks = std::exchange(rare->blocks, {});
  }
  return fresh;
}

}  // namespace sonde::core
