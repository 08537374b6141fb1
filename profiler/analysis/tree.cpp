#include "analysis/tree.hpp"

namespace sonde::analysis {

std::vector<Placed> depth_first(const model::Sheet& sheet, std::optional<model::Figure> by,
                                std::size_t top) {
  const auto& entries = sheet.entries;
  std::vector<std::vector<std::size_t>> children(entries.size());
  for (std::size_t i = 1; i < entries.size(); ++i) children[entries[i].parent].push_back(i);

  std::vector<Placed> placed;
  std::vector<Placed> waiting;
  const auto queue_children = [&](std::size_t parent, std::size_t depth) {
    auto& siblings = children[parent];
    std::ranges::stable_sort(siblings, {}, [&](std::size_t i) {
      return std::pair(entries[i].role == model::Role::row, by ? -entries[i].sum(*by) : 0);
    });
    for (std::size_t i = siblings.size(); i-- > 0;) waiting.push_back({siblings[i], depth});
  };
  queue_children(top, 0);
  while (!waiting.empty()) {
    placed.push_back(waiting.back());
    waiting.pop_back();
    queue_children(placed.back().entry, placed.back().depth + 1);
  }
  return placed;
}

std::string path_of(const model::Sheet& sheet, std::size_t entry) {
  if (entry == 0) return "(whole run)";
  std::string path;
  for (int steps = 0; entry != 0 && steps < 12; entry = sheet.entries[entry].parent) {
    path.insert(0, sheet.entries[entry].name + (steps++ > 0 ? "/" : ""));
  }
  return entry == 0 ? path : ".../" + path;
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

std::optional<std::uint64_t> busy_ns(const model::Row& row, const model::GpuTotals& work) {
  if (!row.gpu_busy_ns) return std::nullopt;
  return work.counted == 0 ? *row.gpu_busy_ns
                           : std::min(work.ns, *row.gpu_busy_ns + work.counted_ns);
}

}  // namespace sonde::analysis
