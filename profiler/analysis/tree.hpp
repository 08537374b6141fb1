// Figures that follow from the shape of a profile. Each vector has one entry per row.
#pragma once

#include "model/profile.hpp"

namespace sonde::analysis {

enum class Order { as_visited, by_time };

struct PlacedRow {
  std::size_t row;
  std::size_t depth;
};

/// The rows below the root, each followed by its descendants.
std::vector<PlacedRow> depth_first(const model::Profile& profile, Order order);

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

}  // namespace sonde::analysis
