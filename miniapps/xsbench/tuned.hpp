// What the tuned variant has in common on the host and the device. Lookups are sorted by material
// and energy, so neighbours share a nuclide's interval: its loads and its division are paid once.
// Every lookup still evaluates every nuclide of its material at its own energy, in fp64.
#pragma once

#include "miniapps/xsbench/physics.hpp"

namespace xsbench {

inline double fuel_lookups_per_interval(const Plan& plan, const Problem& problem) {
  return material_shares()[fuel] * static_cast<double>(plan.batch) / problem.points;
}

/// How many of `Count` rising energies are below `limit`.
template <int Count>
HOST_DEVICE int count_below(const double* energies, double limit) {
  int count = 0;
  UNROLL
  for (int choices = Count + 1; choices > 1; choices -= choices / 2) {
    if (energies[count + choices / 2 - 1] < limit) count += choices / 2;
  }
  return count;
}

/// One nuclide's contribution over one interval: value + slope * (energy - limit) in each channel,
/// for energies below the limit.
struct alignas(16) Segment {
  double limit;
  Channels value;
  Channels slope;

  HOST_DEVICE void set(const DataView& data, int nuclide, int interval, double concentration) {
#ifdef __CUDA_ARCH__
    using Loaded = const Point;  // so that all loads are under way before the division
#else
    using Loaded = const Point&;
#endif
    Loaded low = data.points_of(nuclide)[interval];
    Loaded high = data.points_of(nuclide)[interval + 1];
    const double scale = concentration / (high.energy - low.energy);
    // The last interval extrapolates to beyond any energy.
    const double end = interval == data.points_per_nuclide - 2 ? 1 + 0x1p-52 : high.energy;
    const double beyond = end - high.energy;
    limit = end;
    for (int c = 0; c < channel_count; ++c) {
      const double top = high.xs[c];
      const double gradient = scale * (top - low.xs[c]);
      slope[c] = gradient;
      value[c] = concentration * top + gradient * beyond;
    }
  }
};

}  // namespace xsbench
