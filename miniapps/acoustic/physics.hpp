// The update of one point, for every backend. `Value` is a number, or a vector of them.
//
// With c = (v tau / h)^2, the squared Courant number, and d = eta h^2 / tau, the scheme is
//   (u' - 2u + u_before) + c d (u' - u) = c L(w),
// where h is the spacing along z, L is h^2 times the Laplacian, and w is u for OT2, or
// u + c L(u) / 12 for OT4.
#pragma once

#include <array>
#include <type_traits>

#include "miniapps/common/portable.hpp"

namespace acoustic {

constexpr int max_radius = 8;
constexpr int max_paired_radius = 4;  ///< of the variant that takes two steps a pass

template <class Real>
struct Weights {
  std::array<Real, max_radius + 1> of;  ///< from the centre, whose weight is that of all axes
  Real x_scale;                         ///< (h / the spacing along x)^2
  Real y_scale;                         ///< likewise, or 0 on a 2-D grid

  HOST_DEVICE Real operator[](int distance) const { return of[distance]; }
};

/// `u(di, dj, dk)` reads the field around the point.
template <int Radius, class Real, class Field>
HOST_DEVICE auto laplacian(const Weights<Real>& weights, Field u) {
  auto sum = weights[0] * u(0, 0, 0);
  UNROLL
  for (int r = 1; r <= Radius; ++r) {
    sum += weights[r] * ((u(0, 0, -r) + u(0, 0, r)) + weights.y_scale * (u(0, -r, 0) + u(0, r, 0)) +
                         weights.x_scale * (u(-r, 0, 0) + u(r, 0, 0)));
  }
  return sum;
}

struct ExactReciprocal {
  template <class Value>
  HOST_DEVICE Value operator()(Value x) const {
    return 1 / x;
  }
};

/// u'. The divisor is near 1, where a reciprocal is quick; a quotient of a tiny number is not.
template <class Value, class Reciprocal = ExactReciprocal>
HOST_DEVICE Value advance(Value u, Value before, Value courant, Value damping, Value laplacian,
                          Reciprocal reciprocal = {}) {
  return u + (courant * laplacian + (u - before)) * reciprocal(1 + courant * damping);
}

/// OT4's w.
template <class Real, class Value>
HOST_DEVICE Value correct(Value u, Value courant, Value laplacian) {
  return u + courant * laplacian * static_cast<Real>(1.0 / 12);
}

/// The free surface: the top point of a column is zero, and those above mirror those below.
template <class Real>
HOST_DEVICE void reflect(Real* top, int halo) {
  top[0] = 0;
  for (int k = 1; k <= halo; ++k) top[-k] = -top[k];
}

constexpr int laplacian_flops(int radius, int axes) { return 1 + (2 * axes + 1) * radius; }
constexpr int advance_flops = 10;  // with two to sum the damping's terms
constexpr int correct_flops = 3;

/// Calls `function` with the radius as a constant, std::integral_constant<int, radius>.
template <int Radius = 1, int Most = max_radius, class Function>
auto with_radius(int radius, Function function) {
  if constexpr (Radius < Most) {
    if (radius != Radius) return with_radius<Radius + 1, Most>(radius, function);
  }
  return function(std::integral_constant<int, Radius>());
}

}  // namespace acoustic
