#include "analysis/filter.hpp"

#include <tuple>

namespace sonde::analysis {
namespace {

using model::Row;

bool passes(const NameTest& test, const Row& row) { return test && test(row.name); }

void merge(Row& into, const Row& row) {
  for (const auto& [thread, ns] : row.ns_by_thread) into.ns_by_thread[thread] += ns;
  into.visits += row.visits;
  into.iterations += row.iterations;
  into.visit_ns.merge(row.visit_ns);
  into.left_open = into.left_open || row.left_open;
  model::add_to(into.gpu, row.gpu);
  // The union of two unions cannot be had from their lengths, unless one of them is empty.
  if (into.gpu_busy_ns == 0U) {
    into.gpu_busy_ns = row.gpu_busy_ns;
  } else if (row.gpu_busy_ns != 0U) {
    into.gpu_busy_ns.reset();
  }
}

}  // namespace

model::Profile filtered(const model::Profile& profile, const RowFilter& filter) {
  model::Profile result = profile;
  result.rows.resize(1);
  const bool includes_all = !filter.include_regions && !filter.include_branches;
  std::vector<std::size_t> falls_to(profile.rows.size(), 0);
  std::vector<bool> in_branch(profile.rows.size(), false);
  std::map<std::tuple<std::size_t, model::RowKind, std::string_view>, std::size_t> paths;

  for (std::size_t index = 1; index < profile.rows.size(); ++index) {
    const Row& row = profile.rows[index];
    const std::size_t parent = falls_to[row.parent];
    in_branch[index] = in_branch[row.parent] || passes(filter.include_branches, row);
    const bool included = includes_all || in_branch[index] || passes(filter.include_regions, row);
    const bool excluded = passes(filter.exclude_regions, row) ||
                          (row.kind == model::RowKind::cuda_api && !filter.keep_cuda_api);
    if (!included || excluded) {
      falls_to[index] = parent;
      model::add_to(result.rows[parent].gpu, row.gpu);
      continue;
    }
    const auto [path, is_new] = paths.try_emplace({parent, row.kind, row.name}, result.rows.size());
    falls_to[index] = path->second;
    if (is_new) {
      result.rows.emplace_back(row).parent = parent;
    } else {
      merge(result.rows[path->second], row);
    }
  }
  return result;
}

}  // namespace sonde::analysis
