#include "core/node.hpp"

#include <utility>

namespace sonde::core {
namespace {

template <class T>
T since(T& seen, T total) {
  return total - std::exchange(seen, total);
}

}  // namespace

std::uint64_t SharedCount::sum() const {
  std::uint64_t total = 0;
  for (const Shard& shard : shards_) total += shard.count.load(std::memory_order_relaxed);
  return total;
}

model::Range RangeCounter::take() {
  const model::Range range{least_.get(), most_.get()};
  least_.set(model::Range{}.least);
  most_.set(0);
  return range;
}

model::Amounts AmountCounter::take() {
  return {since(taken_count_, count_.get()), since(taken_bytes_, bytes_.get()), sizes_.take()};
}

void Loop::cut(std::uint64_t count, Ticks ticks) {
  ticks = std::max(ticks, cut_ticks.get());
  count = std::max(count, cut_iterations.get());
  const model::Block block{count - cut_iterations.get(),
                           static_cast<std::uint64_t>(ticks - cut_ticks.get())};
  if (block != model::Block{} && append_block(blocks, block)) doublings.add(1);
  cut_iterations.set(count);
  cut_ticks.set(ticks);
}

void Node::take_details(Ticks ticks, Details& details) {
  for (std::size_t memory = 0; memory < peaks.size(); ++memory) {
    if (peaks[memory].get() != 0) details.peaks[memory] = peaks[memory].take();
  }
  if (loop != nullptr) details.iterations = since(loop->taken_iterations, loop->all_iterations());
  if (type.kind == FrameKind::loop && loop->has_series.get()) {
    loop->cut(loop->taken_iterations, ticks);
    details.blocks = std::exchange(loop->blocks, {});
  }
  Extras* const rare = extras;
  if (rare == nullptr) return;
  for (std::size_t index = 0; index < rare->amounts.size(); ++index) {
    const model::Amounts amounts = rare->amounts[index].take();
    if (amounts != model::Amounts{}) details.amounts[model::MetricId::of_amount(index)] = amounts;
  }
  for (Extras::Sum& sum : rare->sums) {
    if (const double more = since(sum.taken, sum.total.get()); more != 0)
      details.sums[sum.metric] = more;
  }
}

}  // namespace sonde::core
