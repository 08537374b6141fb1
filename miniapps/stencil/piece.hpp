// Neighbours along z, which one instruction of a GPU loads or stores.
#pragma once

#include "miniapps/stencil/grid.hpp"

namespace stencil {

constexpr int piece_bytes = 16;

template <class Real>
struct alignas(piece_bytes) Piece {
  static constexpr int width = piece_bytes / sizeof(Real);
  Real at[width];  // NOLINT(modernize-avoid-c-arrays): for device code
};

template <class Real>
HOST_DEVICE Piece<Real> load_piece(const Real* first) {
  return *reinterpret_cast<const Piece<Real>*>(first);
}

/// Stores those points of the piece at `k` that lie in the box.
template <class Real>
HOST_DEVICE void store_piece(Real* row, int k, const Box& box, const Piece<Real>& piece) {
  if (k >= box.low[2] && k + piece.width <= box.high[2]) {
    *reinterpret_cast<Piece<Real>*>(row + k) = piece;
    return;
  }
  UNROLL
  for (int e = 0; e < piece.width; ++e) {
    if (k + e >= box.low[2] && k + e < box.high[2]) row[k + e] = piece.at[e];
  }
}

}  // namespace stencil
