#include "analysis/tree.hpp"

namespace sonde::analysis {

std::vector<PlacedRow> depth_first(const model::Profile& profile, Order order) {
  const auto& rows = profile.rows;
  std::vector<std::vector<std::size_t>> children(rows.size());
  for (std::size_t row = 1; row < rows.size(); ++row) children[rows[row].parent].push_back(row);

  std::vector<PlacedRow> placed;
  std::vector<PlacedRow> waiting;
  const auto queue_children = [&](std::size_t parent, std::size_t depth) {
    auto& siblings = children[parent];
    if (order == Order::by_time) {
      std::ranges::stable_sort(siblings, std::greater{},
                               [&](std::size_t row) { return rows[row].wall_ns(); });
    }
    for (std::size_t i = siblings.size(); i-- > 0;) waiting.push_back({siblings[i], depth});
  };
  queue_children(0, 0);
  while (!waiting.empty()) {
    placed.push_back(waiting.back());
    waiting.pop_back();
    queue_children(placed.back().row, placed.back().depth + 1);
  }
  return placed;
}

std::vector<std::uint64_t> exclusive_ns(const model::Profile& profile) {
  std::vector<std::uint64_t> exclusive;
  for (const model::Row& row : profile.rows) {
    if (!exclusive.empty()) exclusive[row.parent] -= std::min(exclusive[row.parent], row.wall_ns());
    exclusive.push_back(row.wall_ns());
  }
  return exclusive;
}

std::vector<model::GpuWork> inclusive_gpu(const model::Profile& profile) {
  std::vector<model::GpuWork> inclusive(profile.rows.size());
  for (std::size_t row = profile.rows.size(); row-- > 0;) {
    model::add_to(inclusive[row], profile.rows[row].gpu);
    if (row > 0) model::add_to(inclusive[profile.rows[row].parent], inclusive[row]);
  }
  return inclusive;
}

model::GpuTotals total(const model::GpuWork& work) {
  return total(work, [](const model::GpuActivity&) { return true; });
}

}  // namespace sonde::analysis
