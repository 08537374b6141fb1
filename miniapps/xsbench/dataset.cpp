#include "miniapps/xsbench/dataset.hpp"

#include <algorithm>
#include <vector>

namespace xsbench {
namespace {

using miniapp::HostArray;

constexpr std::uint64_t points_seed = 42;

std::vector<int> nuclides_in(int material, int nuclides) {
  switch (material) {
    case fuel: {
      std::vector<int> list{58, 59, 60, 61, 40, 42, 43, 44, 45, 46, 1,  2,  3,  7,  8,  9,  10,
                            29, 57, 47, 48, 0,  62, 15, 33, 34, 52, 53, 54, 55, 56, 18, 23, 41};
      for (int extra = small_nuclides; extra < nuclides; ++extra) list.push_back(extra);
      return list;
    }
    case 1:  // cladding
      return {63, 64, 65, 66, 67};
    case 2:  // cold and hot water
    case 3:
      return {24, 41, 4, 5};
    case 4:  // vessel
      return {19, 20, 21, 22, 35, 36, 37, 38, 39, 25, 27, 28, 29, 30,
              31, 32, 26, 49, 50, 51, 11, 12, 13, 14, 6,  16, 17};
    case 10:  // assembly ends
    case 11:
      return {24, 41, 4, 5, 63, 64, 65, 66, 67};
    default:  // reflectors, plates and nozzles
      return {24, 41, 4, 5, 19, 20, 21, 22, 35, 36, 37, 38, 39, 25, 49, 50, 51, 11, 12, 13, 14};
  }
}

void fill_materials(const Dataset& data) {
  std::ranges::fill(data.list_nuclides.span(), 0);
  std::ranges::fill(data.concentrations.span(), 0);
  Random random{sampling_seed * sampling_seed};
  for (int material = 0; material < material_count; ++material) {
    const std::vector<int> list = nuclides_in(material, data.nuclides);
    data.list_sizes[material] = static_cast<int>(list.size());
    int entry = material * longest_list(data.nuclides);
    for (const int nuclide : list) {
      data.list_nuclides[entry] = nuclide;
      data.concentrations[entry++] = random.draw();
    }
  }
}

void fill_points(const Dataset& data, std::size_t per_nuclide) {
#pragma omp parallel for schedule(dynamic)
  for (int nuclide = 0; nuclide < data.nuclides; ++nuclide) {
    const std::span<Point> points = data.points.span().subspan(nuclide * per_nuclide, per_nuclide);
    Random random = Random{points_seed}.after((1 + channel_count) * per_nuclide * nuclide);
    for (Point& point : points) {
      point.energy = random.draw();
      for (double& xs : point.xs) xs = random.draw();
    }
    std::ranges::sort(points, {}, &Point::energy);
  }
}

/// How many of a nuclide's points lie in the bins before `bin`.
int points_before(const DataView& data, int nuclide, int bin, int bins) {
  const std::span<const Point> points(data.points_of(nuclide), data.points_per_nuclide);
  const auto is_before = [&](const Point& point) { return bin_of(point.energy, bins) < bin; };
  return static_cast<int>(std::ranges::partition_point(points, is_before) - points.begin());
}

/// The interval that applies once `passed` points are behind. The outer ones extrapolate.
int interval_after(int passed, const DataView& data) {
  return std::clamp(passed - 1, 0, data.points_per_nuclide - 2);
}

/// Each thread takes a slab of energies, sorts the points in it, and writes their rows.
void fill_unionized(const Dataset& dataset) {
  const DataView data = dataset.view();
  const auto slabs = static_cast<int>(dataset.points.size() / 16384 + 1);
#pragma omp parallel for schedule(dynamic)
  for (int slab = 0; slab < slabs; ++slab) {
    std::vector<int> passed(data.nuclides);
    std::vector<int> intervals(data.nuclides);
    std::vector<std::pair<double, int>> arrivals;
    std::size_t row = 0;
    for (int nuclide = 0; nuclide < data.nuclides; ++nuclide) {
      passed[nuclide] = points_before(data, nuclide, slab, slabs);
      intervals[nuclide] = interval_after(passed[nuclide], data);
      row += passed[nuclide];
      const int end = points_before(data, nuclide, slab + 1, slabs);
      for (int point = passed[nuclide]; point < end; ++point) {
        arrivals.emplace_back(data.points_of(nuclide)[point].energy, nuclide);
      }
    }
    std::ranges::sort(arrivals);
    for (const auto& [energy, nuclide] : arrivals) {
      intervals[nuclide] = interval_after(++passed[nuclide], data);
      dataset.union_energies[row] = energy;
      std::ranges::copy(intervals, &dataset.index[row++ * data.nuclides]);
    }
  }
}

/// Points are binned by the very function that bins lookups, so no rounding can put one outside the
/// bounds of its row and the next.
void fill_hash(const Dataset& dataset) {
  const DataView data = dataset.view();
  constexpr int slab = 128;
#pragma omp parallel for schedule(static)
  for (int first = 0; first <= data.bins; first += slab) {
    for (int nuclide = 0; nuclide < data.nuclides; ++nuclide) {
      const Point* points = data.points_of(nuclide);
      int passed = points_before(data, nuclide, first, data.bins);
      for (int bin = first; bin < first + slab && bin <= data.bins; ++bin) {
        while (passed < data.points_per_nuclide && bin_of(points[passed].energy, data.bins) < bin) {
          ++passed;
        }
        dataset.index[static_cast<std::size_t>(bin) * data.nuclides + nuclide] =
            interval_after(passed, data);
      }
    }
  }
}

/// The number of elements in each array. The options' limits keep the products far below 2^64.
struct Sizes {
  Sizes(const Problem& problem, const Method& method)
      : points(static_cast<std::uint64_t>(problem.nuclides) * problem.points),
        union_energies(method.grid == Grid::unionized ? points : 0),
        index((method.grid == Grid::hash ? method.bins + 1 : union_energies) * problem.nuclides),
        lists(static_cast<std::uint64_t>(material_count) * longest_list(problem.nuclides)) {}

  std::uint64_t points;
  std::uint64_t union_energies;
  std::uint64_t index;
  std::uint64_t lists;
};

}  // namespace

std::uint64_t dataset_bytes(const Problem& problem, const Method& method) {
  const Sizes sizes(problem, method);
  return sizes.points * sizeof(Point) + (sizes.union_energies + sizes.lists) * sizeof(double) +
         (sizes.index + sizes.lists + material_count) * sizeof(int);
}

Dataset make_dataset(const Problem& problem, const Method& method) {
  const Sizes sizes(problem, method);
  Dataset data{HostArray<Point>(sizes.points),
               HostArray<double>(sizes.union_energies),
               HostArray<int>(sizes.index),
               HostArray<int>(material_count),
               HostArray<int>(sizes.lists),
               HostArray<double>(sizes.lists),
               problem.nuclides,
               method.bins};
  fill_materials(data);
  fill_points(data, problem.points);
  if (method.grid == Grid::unionized) fill_unionized(data);
  if (method.grid == Grid::hash) fill_hash(data);
  return data;
}

}  // namespace xsbench
