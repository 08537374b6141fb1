// The multipole lookup, for the host and the device.
#pragma once

#include <limits>

#include "miniapps/lookup/backend.hpp"
#include "miniapps/lookup/scoring.hpp"
#include "miniapps/rsbench/dataset.hpp"
#include "miniapps/rsbench/faddeeva.hpp"

namespace rsbench {

constexpr Rules rules{.draws_per_lookup = 8, .floor = std::numeric_limits<double>::lowest()};

/// The hard-sphere phase shift of a wave is x plus the angle of this.
HOST_DEVICE Complex phase_direction(int wave, double x) {
  if (wave == 1) return {1, x};
  if (wave == 2) return {3 - x * x, -3 * x};
  if (wave == 3) return {15 - 6 * x * x, -x * (15 - x * x)};
  return {1, 0};
}

/// exp(-2i phase).
HOST_DEVICE Complex phase_factor(int wave, double x) {
  const Complex direction = phase_direction(wave, x);
  const double phase = wave == 0 ? x : x + std::atan(direction.im / direction.re);
  return {std::cos(2 * phase), -std::sin(2 * phase)};
}

/// How much a pole contributes at an energy: broadened by the temperature, or as at 0 K.
template <bool HasDoppler>
HOST_DEVICE Complex line_shape(Complex position, double energy, double root_energy) {
  if constexpr (HasDoppler) {
    return faddeeva::w(0.5 * (energy - position));
  } else {
    return times_i(1 / (energy * (position - root_energy)));
  }
}

HOST_DEVICE void add_nuclide(double concentration, Background own, Channels& sum) {
  sum[0] += concentration * own.total;
  sum[1] += concentration * own.absorption;
  sum[2] += concentration * own.fission;
  sum[3] += concentration * (own.total - own.absorption);
}

template <bool HasDoppler>
struct Physics {
  static constexpr Rules rules = rsbench::rules;
  static constexpr unsigned gpu_blocks = 4;
  DataView data;

  [[nodiscard]] HOST_DEVICE Background nuclide_xs(const Nuclide& nuclide, double energy) const {
    const double root = std::sqrt(energy);
    const auto factor = [&](int wave) {
      return phase_factor(wave, nuclide.wave_numbers[wave] * root);
    };
    // Not an array: a GPU would keep one that is indexed at run time in memory.
    const Complex s = factor(0), p = factor(1), d = factor(2), f = factor(3);
    const Window window = data.windows[nuclide.window_of(energy)];
    Background xs{energy * window.background.total, energy * window.background.absorption,
                  energy * window.background.fission};
    for (int n = window.first_pole; n < window.end_pole; ++n) {
      const auto [position, residues, wave] = data.poles[n];
      const Complex shape = line_shape<HasDoppler>(position, energy, root);
      const Complex phase = wave == 0 ? s : wave == 1 ? p : wave == 2 ? d : f;
      xs.total += (residues.total * (shape * phase)).re;
      xs.absorption += (residues.absorption * shape).re;
      xs.fission += (residues.fission * shape).re;
    }
    return xs;
  }

  HOST_DEVICE Channels operator()(Sample sample) const {
    Channels sum{};
    const int first = sample.material * data.max_list;
    for (int entry = first; entry < first + data.list_sizes[sample.material]; ++entry) {
      add_nuclide(data.concentrations[entry],
                  nuclide_xs(data.nuclides[data.list_nuclides[entry]], sample.energy), sum);
    }
    return sum;
  }
};

/// One of the plain backends, such as CudaPlain, with the problem's physics.
template <template <class> class Plain>
std::unique_ptr<Backend> make_plain(const Plan& plan, const Dataset& data) {
  if (data.problem.has_doppler) return std::make_unique<Plain<Physics<true>>>(plan, data);
  return std::make_unique<Plain<Physics<false>>>(plan, data);
}

}  // namespace rsbench
