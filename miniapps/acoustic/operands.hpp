// A sweep's arrays as plain pointers, for all kernels but the plain one of Kokkos.
#pragma once

#include "miniapps/acoustic/backend.hpp"

namespace acoustic {

/// Fields are given by their point (0, 0, 0).
template <class Real>
struct Operands {
  Pass pass;
  Layout layout;
  Weights<Real> weights;
  const Real* input;
  const Real* u;
  const Real* courant;
  std::array<const Real*, 3> damping;
  Real* output;

  [[nodiscard]] HOST_DEVICE Real damping_at(int i, int j, int k) const {
    return damping[0][i] + damping[1][j] + damping[2][k];
  }
};

template <class Real, class Fields>
Operands<Real> operands_of(Pass pass, const Setup<Real>& setup, const Fields& fields) {
  return {pass,
          for_sweeps(fields.layout()),
          setup.weights,
          fields.origin(input_of(pass)),
          fields.origin(current),
          fields.origin(courant),
          {fields.data(damping_x) + damping_margin, fields.data(damping_y) + damping_margin,
           fields.data(damping_z) + damping_margin},
          fields.origin(output_of(pass))};
}

/// The plain variant's work at one point.
template <int Radius, bool IsCorrection, class Real>
HOST_DEVICE void sweep_point(const Operands<Real>& a, int i, int j, int k) {
  const std::int64_t n = a.layout.offset(i, j, 0) + k;
  const Real sum = laplacian<Radius>(a.weights, stencil::around(a.input + n, a.layout));
  if constexpr (IsCorrection) {
    a.output[n] = correct<Real>(a.u[n], a.courant[n], sum);
  } else {
    a.output[n] = advance(a.u[n], a.output[n], a.courant[n], a.damping_at(i, j, k), sum);
  }
}

}  // namespace acoustic
