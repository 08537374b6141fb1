// The kernel of the two-step variant. A block marches along x with a tile in its threads'
// registers: three planes of the field, and three of the level between, which never reaches memory.
// Neighbours along z come by shuffles, and along y through shared memory. Each step spoils one
// layer at the tile's rim, so tiles overlap.
#pragma once

#include <utility>

#include "miniapps/common/cuda/runtime.hpp"
#include "miniapps/heat/backend.hpp"

namespace heat {

/// A thread's points in one plane.
template <int Rows>
struct Patch {
  double2 row[Rows];
};

/// A bit for each point of the patch at (j, k), which says whether it is in the face of `box`.
template <int Rows>
__device__ unsigned points_in(const Box& box, int j, int k) {
  unsigned bits = 0;
#pragma unroll
  for (int n = 0; n < 2 * Rows; ++n) {
    if (box.contains(box.low[0], j + n / 2, k + n % 2)) bits |= 1U << n;
  }
  return bits;
}

template <int Rows>
__device__ void clear_others(Patch<Rows>& patch, unsigned points) {
#pragma unroll
  for (int y = 0; y < Rows; ++y, points >>= 2) {
    if ((points & 1) == 0) patch.row[y].x = 0;
    if ((points & 2) == 0) patch.row[y].y = 0;
  }
}

template <int Rows>
__device__ void store(const Patch<Rows>& patch, unsigned points, double* to, int row) {
#pragma unroll
  for (int y = 0; y < Rows; ++y, points >>= 2, to += row) {
    if ((points & 3) == 3) __stcs(reinterpret_cast<double2*>(to), patch.row[y]);
    if ((points & 3) == 1) to[0] = patch.row[y].x;
    if ((points & 3) == 2) to[1] = patch.row[y].y;
  }
}

/// A block's shape. A thread asks for the field `Ahead` planes before it is used.
template <int Rows, int Warps, int Ahead, int BlocksPerSm>
struct Tile {
  static constexpr int rows = Rows, warps = Warps, ahead = Ahead, blocks_per_sm = BlocksPerSm;
  static constexpr int rim = 2;
  static constexpr int results_along_y = Rows * Warps - 2 * rim;
  static constexpr int results_along_z = 2 * 32 - 2 * rim;

  using Patch = heat::Patch<Rows>;

  /// The first and the last row of every thread's patch.
  struct Seams {
    double2 first[Warps][32];
    double2 last[Warps][32];

    __device__ void put(const Patch& patch) {
      first[threadIdx.y][threadIdx.x] = patch.row[0];
      last[threadIdx.y][threadIdx.x] = patch.row[Rows - 1];
    }
  };

  static __device__ Patch step(double dt, const Patch& before, const Patch& here,
                               const Patch& after, const Seams& seams) {
    const int warp = threadIdx.y;
    const double2 below = seams.last[max(warp - 1, 0)][threadIdx.x];
    const double2 above = seams.first[min(warp + 1, Warps - 1)][threadIdx.x];
    Patch next;
#pragma unroll
    for (int y = 0; y < Rows; ++y) {
      const double left = __shfl_up_sync(~0U, here.row[y].y, 1);
      const double right = __shfl_down_sync(~0U, here.row[y].x, 1);
      const auto result = [&](int z) {
        return diffuse(dt, [&](int di, int dj, int dk) {
          if (z + dk < 0) return left;
          if (z + dk > 1) return right;
          const Patch& patch = di < 0 ? before : di > 0 ? after : here;
          const double2 both = y + dj < 0 ? below : y + dj == Rows ? above : patch.row[y + dj];
          return z + dk == 0 ? both.x : both.y;
        });
      };
      next.row[y] = {result(0), result(1)};
    }
    return next;
  }
};

template <class Tile>
__global__ void __launch_bounds__(32 * Tile::warps, Tile::blocks_per_sm)
    update_twice(const double* __restrict__ u, double* __restrict__ next, Layout layout, Box box,
                 Box grid, double dt, int march) {
  using Patch = typename Tile::Patch;
  constexpr int rim = Tile::rim, ring = 3 + Tile::ahead;
  __shared__ typename Tile::Seams seams[2][2];  // of even and odd planes, and of the two levels

  Box mine = box;  // the block's results
  mine.low[0] += blockIdx.z * march;
  mine.low[1] += blockIdx.y * Tile::results_along_y;
  const int first_k = box.low[2] / 2 * 2 + blockIdx.x * Tile::results_along_z;
  mine.low[2] = max(first_k, box.low[2]);
  mine.high = {min(mine.low[0] + march, box.high[0]),
               min(mine.low[1] + Tile::results_along_y, box.high[1]),
               min(first_k + Tile::results_along_z, box.high[2])};
  const int j = mine.low[1] - rim + threadIdx.y * Tile::rows;
  const int k = first_k - rim + 2 * threadIdx.x;
  const unsigned stored = points_in<Tile::rows>(mine, j, k);
  const unsigned in_grid = points_in<Tile::rows>(grid, j, k);

  // What lies further out than the rim has no effect, so the rim is read again in its place.
  const auto load = [&](int i) {
    Patch patch;
#pragma unroll
    for (int y = 0; y < Tile::rows; ++y) {
      const auto at = layout.offset(min(i, mine.high[0] + 1), min(j + y, box.high[1] + 1),
                                    min(k, (box.high[2] + 1) / 2 * 2));
      patch.row[y] = __ldg(reinterpret_cast<const double2*>(u + at));
    }
    return patch;
  };

  Patch field[ring];
  Patch between[3]{};
#pragma unroll
  for (int n = 0; n < ring - 1; ++n) field[n] = load(mine.low[0] - rim + n);

  // A turn makes plane i of the level between, and then plane i - 1 of the result.
  int i = mine.low[0] - 1;
  const auto turn = [&](const Patch& before, const Patch& here, const Patch& after, Patch& spare) {
    spare = load(i + 1 + Tile::ahead);
    between[0] = between[1];
    between[1] = between[2];
    auto& [field_seams, between_seams] = seams[i & 1];
    field_seams.put(here);
    between_seams.put(between[1]);
    __syncthreads();

    between[2] = Tile::step(dt, before, here, after, field_seams);
    clear_others(between[2], i >= grid.low[0] && i < grid.high[0] ? in_grid : 0);
    if (i > mine.low[0]) {
      store(Tile::step(dt, between[0], between[1], between[2], between_seams), stored,
            next + layout.offset(i - 1, j, k), layout.row);
    }
    return ++i <= mine.high[0];
  };
  // Unrolled around the ring, since moving a register would wait for its load.
  [&]<int... n>(std::integer_sequence<int, n...>) {
    while ((turn(field[n], field[(n + 1) % ring], field[(n + 2) % ring],
                 field[(n + ring - 1) % ring]) &&
            ...)) {
    }
  }
  (std::make_integer_sequence<int, ring>{});
}

template <class Tile>
void launch_twice(const Setup& setup, const double* u, double* next, const Box& box, int march) {
  using miniapp::cuda::blocks_for;
  const dim3 blocks{blocks_for(box.side(2) + box.low[2] % 2, Tile::results_along_z),
                    blocks_for(box.side(1), Tile::results_along_y), blocks_for(box.side(0), march)};
  update_twice<Tile><<<blocks, dim3{32, Tile::warps}>>>(u, next, setup.plan.layout, box, setup.grid,
                                                        setup.dt, march);
  CUDA_CHECK(cudaGetLastError());
}

}  // namespace heat
