// The synthetic nuclear data, and the indices that speed up searches in it.
#pragma once

#include "miniapps/common/host_array.hpp"
#include "miniapps/xsbench/problem.hpp"
#include "miniapps/xsbench/sampling.hpp"

namespace xsbench {

/// Total, elastic, absorption, fission and nu-fission.
constexpr int channel_count = 5;
using Channels = std::array<double, channel_count>;

struct alignas(16) Point {
  double energy;
  Channels xs;
};

/// A data set as pointers, into the memory of the host or of a device.
struct DataView {
  const Point* points;           ///< [nuclide][point], by rising energy
  const double* union_energies;  ///< unionized grid: the energies of all points, sorted
  /// [row][nuclide]: an interval of that nuclide. On the unionized grid, the one that holds union
  /// energy `row`. On the hash grid, the first that reaches into bin `row`; a last row closes it.
  const int* index;
  const int* list_sizes;         ///< [material]
  const int* list_nuclides;      ///< [material][max_list]
  const double* concentrations;  ///< [material][max_list]
  int nuclides;
  int points_per_nuclide;
  int bins;
  int max_list;

  [[nodiscard]] HOST_DEVICE const Point* points_of(int nuclide) const {
    return points + static_cast<std::int64_t>(nuclide) * points_per_nuclide;
  }
  [[nodiscard]] HOST_DEVICE const int* index_row(std::int64_t row) const {
    return index + row * nuclides;
  }
};

/// The most nuclides in a material.
constexpr int longest_list(int nuclides) { return 34 + nuclides - small_nuclides; }

/// The arrays of a data set, with `Array` deciding where they are.
template <template <class> class Array>
struct DataArrays {
  Array<Point> points;
  Array<double> union_energies;
  Array<int> index;
  Array<int> list_sizes;
  Array<int> list_nuclides;
  Array<double> concentrations;
  int nuclides = 0;
  int bins = 0;

  [[nodiscard]] DataView view() const {
    return {points.data(),
            union_energies.data(),
            index.data(),
            list_sizes.data(),
            list_nuclides.data(),
            concentrations.data(),
            nuclides,
            static_cast<int>(points.size() / nuclides),
            bins,
            longest_list(nuclides)};
  }
};

using Dataset = DataArrays<miniapp::HostArray>;

std::uint64_t dataset_bytes(const Problem& problem, const Method& method);

/// On all host threads. The result does not depend on their number.
Dataset make_dataset(const Problem& problem, const Method& method);

}  // namespace xsbench
