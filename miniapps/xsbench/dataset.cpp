#include "miniapps/xsbench/dataset.hpp"

#include <algorithm>
#include <bit>
#include <vector>

#include "miniapps/common/scramble.hpp"

namespace xsbench {
namespace {

using miniapp::HostArray;

constexpr std::uint64_t points_seed = 42;

Random stream_of(int nuclide, std::size_t points) {
  return Random{points_seed}.after((1 + channel_count) * points * nuclide);
}

Point draw_point(Random& random) {
  Point point{random.draw(), {}};
  for (double& xs : point.xs) xs = random.draw();
  return point;
}

std::uint64_t hash_of(const Point& point) {
  auto hash = std::bit_cast<std::uint64_t>(point.energy);
  for (const double xs : point.xs) hash = miniapp::scramble(hash, std::bit_cast<std::uint64_t>(xs));
  return hash;
}

Materials make_materials(int nuclides) {
  Random random{sampling_seed * sampling_seed};
  return {nuclides, random};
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
  explicit Sizes(const Problem& problem)
      : points(static_cast<std::uint64_t>(problem.nuclides) * problem.points),
        union_energies(problem.grid == Grid::unionized ? points : 0),
        index((problem.grid == Grid::hash ? problem.bins + 1 : union_energies) * problem.nuclides) {
  }

  std::uint64_t points;
  std::uint64_t union_energies;
  std::uint64_t index;
};

}  // namespace

std::uint64_t dataset_bytes(const Problem& problem) {
  const Sizes sizes(problem);
  return sizes.points * sizeof(Point) + sizes.union_energies * sizeof(double) +
         sizes.index * sizeof(int) + Materials::bytes(problem.nuclides);
}

Dataset allocate_dataset(const Problem& problem) {
  const Sizes sizes(problem);
  return {problem, make_materials(problem.nuclides), HostArray<Point>(sizes.points),
          HostArray<double>(sizes.union_energies), HostArray<int>(sizes.index)};
}

void fill_points(const Dataset& data) {
  const std::size_t per_nuclide = data.problem.points;
#pragma omp parallel for schedule(dynamic)
  for (int nuclide = 0; nuclide < data.problem.nuclides; ++nuclide) {
    const std::span<Point> points = data.points.span().subspan(nuclide * per_nuclide, per_nuclide);
    Random random = stream_of(nuclide, per_nuclide);
    for (Point& point : points) point = draw_point(random);
    std::ranges::sort(points, {}, &Point::energy);
  }
}

void fill_index(const Dataset& data) {
  if (data.problem.grid == Grid::unionized) fill_unionized(data);
  if (data.problem.grid == Grid::hash) fill_hash(data);
}

bool is_as_generated(const Dataset& data) {
  const DataView view = data.view();
  std::uint64_t difference = 0;  // of sums that do not depend on the order, which saves the sorting
#pragma omp parallel for reduction(+ : difference)
  for (int nuclide = 0; nuclide < view.nuclides; ++nuclide) {
    Random random = stream_of(nuclide, view.points_per_nuclide);
    for (const Point& point : std::span(view.points_of(nuclide), view.points_per_nuclide)) {
      difference += (hash_of(point) - hash_of(draw_point(random))) * (2 * nuclide + 1);
    }
  }
  const Materials generated = make_materials(view.nuclides);
  const auto is_same = [&](auto array) {
    return std::ranges::equal((generated.*array).span(), (data.materials.*array).span());
  };
  return difference == 0 && is_same(&Materials::list_sizes) && is_same(&Materials::list_nuclides) &&
         is_same(&Materials::concentrations);
}

Dataset make_dataset(const Problem& problem) {
  Dataset data = allocate_dataset(problem);
  fill_points(data);
  fill_index(data);
  return data;
}

}  // namespace xsbench
