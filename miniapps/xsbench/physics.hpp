// The macroscopic cross-section lookup, for the host and the device.
#pragma once

#include "miniapps/lookup/backend.hpp"
#include "miniapps/lookup/scoring.hpp"
#include "miniapps/xsbench/dataset.hpp"

namespace xsbench {

constexpr Rules rules{.draws_per_lookup = 10, .floor = -1};

/// The last position in [low, high] whose energy is at most `energy`; `low` if there is none.
template <class Index, class EnergyAt>
HOST_DEVICE Index last_at_or_below(double energy, Index low, Index high, EnergyAt energy_at) {
  while (low < high) {
    const Index middle = high - (high - low) / 2;
    if (energy_at(middle) <= energy) {
      low = middle;
    } else {
      high = middle - 1;
    }
  }
  return low;
}

/// Finds, for any nuclide, the interval between two points that holds one energy. The three grids
/// give the same answer and trade memory for search steps.
template <Grid grid>
class IntervalFinder {
 public:
  HOST_DEVICE IntervalFinder(const DataView& data, double energy) : data_(data), energy_(energy) {
    if constexpr (grid == Grid::unionized) {
      const auto rows = static_cast<std::int64_t>(data.nuclides) * data.points_per_nuclide;
      const auto energy_at = [&](std::int64_t row) { return data.union_energies[row]; };
      row_ = data.index_row(last_at_or_below<std::int64_t>(energy, 0, rows - 1, energy_at));
    } else if constexpr (grid == Grid::hash) {
      row_ = data.index_row(bin_of(energy, data.bins));
    }
  }

  HOST_DEVICE int operator()(int nuclide) const {
    if constexpr (grid == Grid::unionized) {
      return row_[nuclide];
    } else {
      const Point* points = data_.points_of(nuclide);
      const int low = grid == Grid::hash ? row_[nuclide] : 0;
      const int high =
          grid == Grid::hash ? row_[data_.nuclides + nuclide] : data_.points_per_nuclide - 2;
      return last_at_or_below(energy_, low, high, [&](int at) { return points[at].energy; });
    }
  }

 private:
  const DataView& data_;
  double energy_;
  const int* row_ = nullptr;
};

/// Adds one nuclide's cross sections, interpolated linearly between `interval[0]` and
/// `interval[1]`.
HOST_DEVICE void add_nuclide(const Point* interval, double concentration, double energy,
                             Channels& sum) {
  const Point low = interval[0];
  const Point high = interval[1];
  const double fraction = (high.energy - energy) / (high.energy - low.energy);
  for (int c = 0; c < channel_count; ++c) {
    sum[c] += concentration * (high.xs[c] - fraction * (high.xs[c] - low.xs[c]));
  }
}

template <Grid grid>
HOST_DEVICE Channels macroscopic_xs(const DataView& data, Sample sample) {
  const IntervalFinder<grid> interval_of(data, sample.energy);
  const int first = sample.material * data.max_list;
  const int end = first + data.list_sizes[sample.material];
  const auto points_for = [&](int entry) {
    const int nuclide = data.list_nuclides[entry];
    return data.points_of(nuclide) + interval_of(nuclide);
  };
  // Each search is one nuclide ahead, so that its loads overlap those of the points.
  const Point* next = points_for(first);
  Channels sum{};
  for (int entry = first; entry < end; ++entry) {
    const Point* interval = next;
    if (entry + 1 < end) next = points_for(entry + 1);
    add_nuclide(interval, data.concentrations[entry], sample.energy, sum);
  }
  return sum;
}

template <Grid grid>
struct Physics {
  static constexpr Rules rules = xsbench::rules;
  static constexpr unsigned gpu_blocks = 8;
  DataView data;

  HOST_DEVICE Channels operator()(Sample sample) const {
    return macroscopic_xs<grid>(data, sample);
  }
};

/// One of the plain backends, such as CudaPlain, with the physics of the data's grid.
template <template <class> class Plain>
std::unique_ptr<Backend> make_for_grid(const Plan& plan, const Dataset& data) {
  const Grid grid = data.problem.grid;
  if (grid == Grid::unionized) return std::make_unique<Plain<Physics<Grid::unionized>>>(plan, data);
  if (grid == Grid::nuclide) return std::make_unique<Plain<Physics<Grid::nuclide>>>(plan, data);
  return std::make_unique<Plain<Physics<Grid::hash>>>(plan, data);
}

}  // namespace xsbench
