// The tuned kernel. A block takes a tile of y and z and marches along x, so that each point comes
// from memory once. The tile of each plane is fetched two planes ahead. When it has arrived, a
// thread starts the Laplacian of its points in that plane from their neighbours in the tile and the
// planes behind, which it has in registers. It also adds them to the sums that it started in those
// planes, and so completes the one that is `Radius` planes back.
#pragma once

#include "miniapps/acoustic/operands.hpp"
#include "miniapps/stencil/cuda/tile_pipeline.cuh"

namespace acoustic {

using stencil::Piece;

template <class Real>
struct March {
  stencil::Tensor input;
  stencil::Tensor courant;
  stencil::Tensor before;
  Operands<Real> operands;
  Box box;
  int planes;  ///< for each block
};

template <class Real, int Radius, int Rows, int Pieces>
struct MarchMemory {
  static constexpr int depth =
      3;  // more lets blocks drift apart, and miss each other's halos in L2
  static constexpr int rim = stencil::divide_up(Radius, Piece<Real>::width);  ///< in pieces

  struct Stage {
    stencil::Tile<Real, Rows + 2 * Radius, Pieces + 2 * rim> input;
    stencil::Tile<Real, Rows, Pieces> courant;  ///< these two of the plane that is completed
    stencil::Tile<Real, Rows, Pieces> before;
  };

  Stage stages[depth];
  std::uint64_t barriers[depth];
};

/// The terms of the Laplacian from the tile and the planes behind.
template <int Radius, int Rim, class Real, class Tile>
__device__ Piece<Real> start_sum(const Weights<Real>& weights, const Tile& tile,
                                 const Piece<Real> (&behind)[Radius]) {
  constexpr int width = Piece<Real>::width;
  Piece<Real> row[2 * Rim + 1];
#pragma unroll
  for (int n = 0; n <= 2 * Rim; ++n) row[n] = tile.at[threadIdx.y + Radius][threadIdx.x + n];
  const auto along_z = [&](int k) {
    return row[(Rim * width + k) / width].at[(Rim * width + k) % width];
  };

  Piece<Real> sum;
#pragma unroll
  for (int e = 0; e < width; ++e) sum.at[e] = weights[0] * along_z(e);
#pragma unroll
  for (int r = 1; r <= Radius; ++r) {
    const Piece<Real> left = tile.at[threadIdx.y + Radius - r][threadIdx.x + Rim];
    const Piece<Real> right = tile.at[threadIdx.y + Radius + r][threadIdx.x + Rim];
#pragma unroll
    for (int e = 0; e < width; ++e) {
      const Real in_tile =
          fma(weights.y_scale, left.at[e] + right.at[e], along_z(e - r) + along_z(e + r));
      sum.at[e] = fma(weights[r], fma(weights.x_scale, behind[r - 1].at[e], in_tile), sum.at[e]);
    }
  }
  return sum;
}

template <class Real, int Radius, int Rows, int Pieces>
__global__ void __launch_bounds__(Rows* Pieces)
    sweep_tuned(const __grid_constant__ March<Real> march) {
  using Memory = MarchMemory<Real, Radius, Rows, Pieces>;
  constexpr int width = Piece<Real>::width;
  extern __shared__ __align__(128) std::byte shared[];
  Memory& memory = *reinterpret_cast<Memory*>(shared);
  const Operands<Real>& a = march.operands;
  const Box& box = march.box;
  const bool is_correction = a.pass == Pass::correction;

  const int i0 = box.low[0] + blockIdx.z * march.planes;
  const int j0 = box.low[1] + blockIdx.y * Rows;
  const int k0 = march.courant.box.low[2] + blockIdx.x * Pieces * width;
  const int j = j0 + threadIdx.y;
  const int k = k0 + threadIdx.x * width;
  const bool is_inside = j < box.high[1] && k < box.high[2];
  // Stage n brings the plane i0 - Radius + n.
  const unsigned stages = min(march.planes, box.high[0] - i0) + 2 * Radius;

  stencil::TilePipeline<Memory::depth, Rows * Pieces> pipeline(memory.barriers, a.layout);
  const auto fetch = [&](unsigned n) {
    auto& stage = memory.stages[n % Memory::depth];
    const int i = i0 - Radius + n;
    if (n < stages)
      pipeline.fetch(n, stage.input, march.input, i, j0 - Radius, k0 - Memory::rim * width);
    if (n < stages && n >= 2 * Radius) {
      pipeline.fetch(n, stage.courant, march.courant, i - Radius, j0, k0);
      if (!is_correction) pipeline.fetch(n, stage.before, march.before, i - Radius, j0, k0);
    }
    pipeline.commit(n);
  };
  for (unsigned n = 0; n < Memory::depth - 1; ++n) fetch(n);

  Piece<Real> damping_yz{};
  if (is_inside && !is_correction) {
#pragma unroll
    for (int e = 0; e < width; ++e) damping_yz.at[e] = a.damping[1][j] + a.damping[2][k + e];
  }
  Piece<Real> behind[Radius]{};           // [r - 1] is r planes back
  Piece<Real> sums[Radius]{};             // likewise
#pragma unroll(Radius <= 4 ? Radius : 1)  // so that the queues move by renaming
  for (unsigned n = 0; n < stages; ++n) {
    const int i = i0 - 2 * Radius + n;  // the plane that is completed
    const Real damping_x = i >= i0 && !is_correction ? a.damping[0][i] : 0;
    pipeline.release();
    fetch(n + Memory::depth - 1);
    pipeline.await(n);
    const auto& stage = memory.stages[n % Memory::depth];
    const Piece<Real> ahead = stage.input.at[threadIdx.y + Radius][threadIdx.x + Memory::rim];
#pragma unroll
    for (int m = 0; m < Radius * width; ++m) {
      Real& sum = sums[m / width].at[m % width];
      sum = fma(a.weights[m / width + 1], a.weights.x_scale * ahead.at[m % width], sum);
    }

    if (i >= i0 && is_inside) {
      const std::int64_t row = a.layout.offset(i, j, 0);
      const Piece<Real>& sum = sums[Radius - 1];
      const Piece<Real> c = stage.courant.at[threadIdx.y][threadIdx.x];
      Piece<Real> u = behind[Radius - 1];
      if (is_correction) {
#pragma unroll
        for (int e = 0; e < width; ++e) u.at[e] = correct<Real>(u.at[e], c.at[e], sum.at[e]);
      } else {
        if (a.pass == Pass::ot4) u = *reinterpret_cast<const Piece<Real>*>(a.u + row + k);
        const Piece<Real> before = stage.before.at[threadIdx.y][threadIdx.x];
#pragma unroll
        for (int e = 0; e < width; ++e) {
          u.at[e] =
              advance(u.at[e], before.at[e], c.at[e], damping_x + damping_yz.at[e], sum.at[e]);
        }
      }
      stencil::store_piece(a.output + row, k, box, u);
    }

    const Piece<Real> started = start_sum<Radius, Memory::rim>(a.weights, stage.input, behind);
#pragma unroll
    for (int r = Radius - 1; r > 0; --r) {
      behind[r] = behind[r - 1];
      sums[r] = sums[r - 1];
    }
    behind[0] = ahead;
    sums[0] = started;
  }
}

}  // namespace acoustic
