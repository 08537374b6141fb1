// Heat diffusion, du/dt = laplacian(u), on a grid of unit spacing that is zero all around.
#pragma once

#include "miniapps/common/portable.hpp"

namespace heat {

/// Beyond this the checkerboard mode grows.
constexpr double max_dt = 1.0 / 6;

constexpr int flops_per_point = 9;

/// A point's value one step of `dt` later (forward Euler). `u(di, dj, dk)` reads the field around
/// it.
template <class Field>
HOST_DEVICE double diffuse(double dt, Field u) {
  const double around =
      (u(0, 0, -1) + u(0, 0, 1)) + (u(0, -1, 0) + u(0, 1, 0)) + (u(-1, 0, 0) + u(1, 0, 0));
  return u(0, 0, 0) + dt * (around - 6 * u(0, 0, 0));
}

}  // namespace heat
