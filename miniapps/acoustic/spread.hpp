// A source or a receiver that may lie between nodes, as weights on the nodes around it.
#pragma once

#include "miniapps/stencil/grid.hpp"

namespace acoustic {

constexpr int widest_spread = 8;

template <class Real>
struct Spread {
  stencil::Box nodes;                                      ///< those of one rank, in its indices
  std::array<std::array<Real, widest_spread>, 3> weights;  ///< along each axis, from nodes.low

  [[nodiscard]] HOST_DEVICE Real weight(int i, int j, int k) const {
    return weights[0][i - nodes.low[0]] * weights[1][j - nodes.low[1]] *
           weights[2][k - nodes.low[2]];
  }

  /// `u` is the field's point (0, 0, 0).
  HOST_DEVICE Real interpolate(const Real* u, const stencil::Layout& layout) const {
    Real sum = 0;
    for (int i = nodes.low[0]; i < nodes.high[0]; ++i) {
      for (int j = nodes.low[1]; j < nodes.high[1]; ++j) {
        for (int k = nodes.low[2]; k < nodes.high[2]; ++k)
          sum += weight(i, j, k) * u[layout.offset(i, j, k)];
      }
    }
    return sum;
  }
};

}  // namespace acoustic
