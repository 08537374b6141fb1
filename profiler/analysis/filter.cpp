#include "analysis/filter.hpp"

#include <tuple>

namespace sonde::analysis {
namespace {

using model::Row;

/// Adds what `row` has done itself.
void absorb(Row& into, const Row& row) {
  model::add_to(into.gpu, row.gpu);
  model::add_to(into.uses, row.uses);
  model::add_to(into.tallies, row.tallies);
  model::add_to(into.samples, row.samples);
  model::raise_to(into.peaks, row.peaks);
}

void merge(Row& into, const Row& row) {
  model::add_to(into.ns_by_thread, row.ns_by_thread);
  into.visits += row.visits;
  into.iterations += row.iterations;
  into.visit_ns.merge(row.visit_ns);
  into.left_open = into.left_open || row.left_open;
  into.blocks.insert(into.blocks.end(), row.blocks.begin(), row.blocks.end());
  absorb(into, row);
  // The union of two unions cannot be had from their lengths, unless one of them is empty.
  if (into.gpu_busy_ns == 0U) {
    into.gpu_busy_ns = row.gpu_busy_ns;
  } else if (row.gpu_busy_ns != 0U) {
    into.gpu_busy_ns.reset();
  }
}

}  // namespace

bool RowFilter::keeps(model::RowKind kind, std::string_view name, bool& in_branch) const {
  const auto passes = [&](const NameTest& test) { return test && test(name); };
  in_branch = in_branch || passes(include_branches);
  if ((model::source_of(kind) & ~sources) != 0 || passes(exclude_regions)) return false;
  if (kind == model::RowKind::mpi && (passes(exclude_mpi) || (include_mpi && !include_mpi(name)))) {
    return false;
  }
  return in_branch || passes(include_regions) || (!include_regions && !include_branches);
}

model::Profile filtered(const model::Profile& profile, const RowFilter& filter) {
  model::Profile result = profile;
  result.rows.resize(1);
  std::vector<std::size_t> falls_to(profile.rows.size(), 0);
  std::vector<bool> in_branch(profile.rows.size(), false);
  std::map<std::tuple<std::size_t, model::RowKind, std::string_view>, std::size_t> paths;

  for (std::size_t index = 1; index < profile.rows.size(); ++index) {
    const Row& row = profile.rows[index];
    const std::size_t parent = falls_to[row.parent];
    bool is_in_branch = in_branch[row.parent];
    const bool stays = filter.keeps(row.kind, row.name, is_in_branch);
    in_branch[index] = is_in_branch;
    if (!stays) {
      falls_to[index] = parent;
      absorb(result.rows[parent], row);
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
