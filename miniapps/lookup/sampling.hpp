// What is looked up: an energy and one of the reactor's twelve materials.
#pragma once

#include <array>

#include "miniapps/lookup/random.hpp"

namespace lookup {

constexpr int material_count = 12;
constexpr int fuel = 0;
constexpr std::uint64_t sampling_seed = 1070;

/// The share of the lookups that falls in each material. Fuel has what the others leave.
HOST_DEVICE constexpr std::array<double, material_count> material_shares() {
  return {0.139, 0.052, 0.275, 0.134, 0.154, 0.064, 0.066, 0.055, 0.008, 0.015, 0.025, 0.013};
}

/// Entry m is share m + ... + share 1. The order of the additions is part of the problem.
HOST_DEVICE constexpr std::array<double, material_count> material_bounds() {
  std::array<double, material_count> bounds{};
  for (int material = 1; material < material_count; ++material) {
    for (int term = material; term > 0; --term) bounds[material] += material_shares()[term];
  }
  return bounds;
}

/// How many of the materials' bounds, fuel's 0 among them, are at most `uniform`.
HOST_DEVICE constexpr int bounds_passed(double uniform) {
  constexpr std::array<double, material_count> bounds = material_bounds();
  int passed = 1;
  for (int material = 1; material < material_count; ++material)
    passed += uniform >= bounds[material] ? 1 : 0;
  return passed;
}

/// The same with one comparison, for the host: no cell of width 1/256 holds two bounds.
inline int bounds_passed_by_table(double uniform) {
  struct Cell {
    double next_bound;
    int passed;
  };
  constexpr int width = 256;
  static constexpr auto cells = [] {
    std::array<Cell, width + 1> table{};
    for (int cell = 0; cell <= width; ++cell) {
      const int passed = bounds_passed(static_cast<double>(cell) / width);
      table[cell] = {passed < material_count ? material_bounds()[passed] : 2, passed};
    }
    return table;
  }();
  const Cell& cell = cells[static_cast<int>(uniform * width)];
  return cell.passed + static_cast<int>(uniform >= cell.next_bound);
}

/// The first material whose bound is above `uniform`, else fuel.
HOST_DEVICE int pick_material(double uniform) {
#ifdef __CUDA_ARCH__
  const int material = bounds_passed(uniform);
#else
  const int material = bounds_passed_by_table(uniform);
#endif
  return material * static_cast<int>(material != material_count);  // fuel is 0
}

struct Sample {
  double energy;
  int material;
};

HOST_DEVICE Sample draw_sample(Random& random) {
  const double energy = random.draw();
  return {energy, pick_material(random.draw())};
}

/// The stream that gives lookup `index` of event mode, and then the following ones.
HOST_DEVICE Random event_stream(std::uint64_t index) {
  return Random{sampling_seed}.after(2 * index);
}

/// Which of `bins` equal parts of [0, 1] holds `energy`. Never decreases as the energy grows.
HOST_DEVICE int bin_of(double energy, int bins) {
  const int bin = static_cast<int>(energy * bins);
  return bin < bins ? bin : bins - 1;
}

}  // namespace lookup
