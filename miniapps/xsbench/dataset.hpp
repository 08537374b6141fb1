// The synthetic nuclear data, and the indices that speed up searches in it.
#pragma once

#include "miniapps/xsbench/problem.hpp"

namespace xsbench {

/// Total, elastic, absorption, fission and nu-fission.
constexpr int channel_count = 5;
using Channels = std::array<double, channel_count>;

struct alignas(16) Point {
  double energy;
  Channels xs;
};

/// A data set as pointers, into the memory of the host or of a device.
struct DataView : MaterialsView {
  const Point* points;           ///< [nuclide][point], by rising energy
  const double* union_energies;  ///< unionized grid: the energies of all points, sorted
  /// [row][nuclide]: an interval of that nuclide. On the unionized grid, the one that holds union
  /// energy `row`. On the hash grid, the first that reaches into bin `row`; a last row closes it.
  const int* index;
  int nuclides;
  int points_per_nuclide;
  int bins;

  [[nodiscard]] HOST_DEVICE const Point* points_of(int nuclide) const {
    return points + static_cast<std::int64_t>(nuclide) * points_per_nuclide;
  }
  [[nodiscard]] HOST_DEVICE const int* index_row(std::int64_t row) const {
    return index + row * nuclides;
  }
};

struct Dataset {
  Problem problem;
  Materials materials;
  miniapp::HostArray<Point> points;
  miniapp::HostArray<double> union_energies;
  miniapp::HostArray<int> index;

  template <class Place = InPlace>
  [[nodiscard]] DataView view(Place place = {}) const {
    return {materials.view(place), place(points),  place(union_energies), place(index),
            problem.nuclides,      problem.points, problem.bins};
  }
};

std::uint64_t dataset_bytes(const Problem& problem);

/// With the materials; the points and the index are still to be filled.
Dataset allocate_dataset(const Problem& problem);

// These run on all host threads. The result does not depend on their number.
void fill_points(const Dataset& data);
void fill_index(const Dataset& data);

/// Whether a data set from a file is the one that XSBench generates.
bool is_as_generated(const Dataset& data);

/// Allocated and filled.
Dataset make_dataset(const Problem& problem);

}  // namespace xsbench
