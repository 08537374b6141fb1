#include "core/totals.hpp"

namespace sonde::core {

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

Totals* PathTotals::find(PathId path) {
  index_.extend_to(totals_.size(), [&](std::uint32_t id) { return totals_[id].path; });
  const auto found = index_.find(path, [&](std::uint32_t id) { return totals_[id].path == path; });
  return found ? &totals_[*found] : nullptr;
}

void PathTotals::add(const Totals& delta, const Details& details, const Progress& progress) {
  Totals* const known = find(delta.path);
  Totals& totals = known != nullptr ? *known : totals_.emplace_back(Totals{delta.path});
  if (totals.is_open) totals.ticks += progress.elapsed;
  if (delta.is_open) totals.ticks -= progress.elapsed;
  totals.is_open = delta.is_open;
  totals.left_open = totals.left_open || delta.left_open;
  totals.ticks += delta.ticks;
  totals.visits += delta.visits;
  totals.visit_ticks.merge(delta.visit_ticks);
  if (details == Details{}) return;
  Details& sum = details_[delta.path];
  sum.iterations += details.iterations;
  raise_to(sum.peaks, details.peaks);
  model::add_to(sum.amounts, details.amounts);
  model::add_to(sum.sums, details.sums);
  for (const model::Block& block : details.blocks) append_block(sum.blocks, block);
}

void PathTotals::set_open(PathId path, bool is_open, const Progress& progress) {
  const Totals* const known = find(path);
  if (is_open == (known != nullptr && known->is_open)) return;
  Details details;
  if (!is_open) details.peaks = progress.memory_in_use;  // it was open at the stop
  add({path, is_open}, details, progress);
}

}  // namespace sonde::core
