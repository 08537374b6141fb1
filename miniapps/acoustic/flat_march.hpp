// One thread's work in the tuned kernel for 2-D grids. It marches along x with one piece, and keeps
// the neighbours along x in registers, so that each point comes from memory once. Those along z
// were loaded by the threads beside it a few rows ago, and come from the cache. Threads share
// nothing, so this is tested on the host too.
#pragma once

#include "miniapps/acoustic/operands.hpp"
#include "miniapps/stencil/piece.hpp"

namespace acoustic {

/// The rows from `from` up to `to` of the piece that starts at `k`.
template <int Radius, class Real>
HOST_DEVICE void march_flat(const Operands<Real>& a, const Box& box, int from, int to, int k) {
  using Piece = stencil::Piece<Real>;
  using stencil::load_piece;
  constexpr int width = Piece::width;
  constexpr int rim = stencil::divide_up(Radius, width);
  const std::int64_t stride = a.layout.plane;
  const bool is_correction = a.pass == Pass::correction;

  Piece damped_z;  // whose array is not aligned to pieces
  UNROLL
  for (int e = 0; e < width; ++e) damped_z.at[e] = is_correction ? 0 : a.damping[2][k + e];
  std::array<Piece, 2 * Radius + 1> along_x;
  UNROLL
  for (int n = 1; n <= 2 * Radius; ++n)
    along_x[n] = load_piece(a.input + (from - 1 - Radius + n) * stride + k);

  for (int i = from; i < to; ++i) {
    const std::int64_t at = i * stride + k;
    UNROLL
    for (int n = 0; n < 2 * Radius; ++n) along_x[n] = along_x[n + 1];
    along_x.back() = load_piece(a.input + at + Radius * stride);
    const Piece c = load_piece(a.courant + at);
    const Piece before = is_correction ? Piece{} : load_piece(a.output + at);
    const Real damped_x = is_correction ? 0 : a.damping[0][i];
    Piece u = a.pass == Pass::ot4 ? load_piece(a.u + at) : along_x[Radius];
    std::array<Piece, 2 * rim + 1> along_z;
    UNROLL
    for (int n = -rim; n <= rim; ++n)
      along_z[rim + n] =
          n == 0 ? along_x[Radius] : load_piece(a.input + (at + std::int64_t{n} * width));

    UNROLL
    for (int e = 0; e < width; ++e) {
      const Real sum = laplacian<Radius>(a.weights, [&](int di, int dj, int dk) -> Real {
        const int z = rim * width + e + dk;
        return dj != 0   ? 0
               : di != 0 ? along_x[Radius + di].at[e]
                         : along_z[z / width].at[z % width];
      });
      u.at[e] = is_correction
                    ? correct<Real>(u.at[e], c.at[e], sum)
                    : advance(u.at[e], before.at[e], c.at[e], damped_x + damped_z.at[e], sum);
    }
    stencil::store_piece(a.output + i * stride, k, box, u);
  }
}

}  // namespace acoustic
