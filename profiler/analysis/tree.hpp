// What follows from the shape of a tree. A vector of figures has one for each row.
#pragma once

#include "model/sheet.hpp"

namespace sonde::analysis {

struct Placed {
  std::size_t entry;
  std::size_t depth;
};

/// The entries below `top`, each followed by its descendants. Siblings keep their order or, with
/// `by`, have the largest of that figure first; either way those that are rows come last.
std::vector<Placed> depth_first(const model::Sheet& sheet, std::optional<model::Figure> by = {},
                                std::size_t top = 0);

/// The names down to an entry, joined by `/`, for a message: a deep path loses its start.
std::string path_of(const model::Sheet& sheet, std::size_t entry);

/// Wall time less that of the children; zero where children on several threads add up to more.
std::vector<std::uint64_t> exclusive_ns(const model::Profile& profile);

/// Everything that was launched at or below each row.
std::vector<model::GpuWork> inclusive_gpu(const model::Profile& profile);

/// The sum over the activities that `counts` accepts.
template <class Predicate>
model::GpuTotals total(const model::GpuWork& work, Predicate counts) {
  model::GpuTotals sum;
  for (const auto& [activity, totals] : work) {
    if (counts(activity)) sum += totals;
  }
  return sum;
}

model::GpuTotals total(const model::GpuWork& work);

/// How long any of `work`, which was launched at or below `row`, kept a GPU busy, if that is known.
/// The row's own figure lacks the launches that were read with counters, each of which ran alone.
std::optional<std::uint64_t> busy_ns(const model::Row& row, const model::GpuTotals& work);

}  // namespace sonde::analysis
