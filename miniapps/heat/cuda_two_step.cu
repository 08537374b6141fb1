// The two-step variant on the GPU. A block marches along x, and fetches tiles of the field ahead of
// its work. Its threads keep three planes of the field in registers, and three of the level
// between, which never reaches memory. Neighbours along z come by shuffles, and along y through
// shared memory. Each step spoils one layer at a tile's rim, so tiles overlap.
#include "miniapps/common/cuda/runtime.hpp"
#include "miniapps/heat/cuda_kernels.hpp"
#include "miniapps/stencil/cuda/tile_pipeline.cuh"

namespace heat {
namespace {

constexpr int lanes = 32;  // along z, with two points each
constexpr int warps = 8;   // along y
constexpr int rows = 3;    // of each warp
constexpr int depth = 3;   // planes in shared memory or on their way
constexpr int march = 16;  // short, so that blocks stay abreast and share their rims in the cache

constexpr int tile_rows = rows * warps + 2;
constexpr int results_along_y = tile_rows - 4;
constexpr int results_along_z = 2 * lanes - 4;

struct Shared {
  stencil::Tile<double, tile_rows, lanes> field[depth];
  /// The level between: [parity of the plane][a warp's first row, or its last].
  double2 seams[2][2][warps][lanes];
  std::uint64_t barriers[depth];
};

/// A thread's points in one plane.
struct Patch {
  double2 row[rows];
};

/// A bit for each point of the patch at (j, k), which says whether it is in the face of `box`.
__device__ unsigned points_in(const Box& box, int j, int k) {
  unsigned bits = 0;
#pragma unroll
  for (int n = 0; n < 2 * rows; ++n) {
    if (box.contains(box.low[0], j + n / 2, k + n % 2)) bits |= 1U << n;
  }
  return bits;
}

__device__ void clear_others(Patch& patch, unsigned points) {
#pragma unroll
  for (int y = 0; y < rows; ++y, points >>= 2) {
    if ((points & 1) == 0) patch.row[y].x = 0;
    if ((points & 2) == 0) patch.row[y].y = 0;
  }
}

__device__ void store(const Patch& patch, unsigned points, double* to, int row) {
#pragma unroll
  for (int y = 0; y < rows; ++y, points >>= 2, to += row) {
    if ((points & 3) == 3) *reinterpret_cast<double2*>(to) = patch.row[y];
    if ((points & 3) == 1) to[0] = patch.row[y].x;
    if ((points & 3) == 2) to[1] = patch.row[y].y;
  }
}

/// The rows on either side of a patch.
struct Beside {
  double2 below;
  double2 above;
};

__device__ Patch step(double dt, const Patch& before, const Patch& here, const Patch& after,
                      const Beside& beside) {
  Patch next;
#pragma unroll
  for (int y = 0; y < rows; ++y) {
    const double left = __shfl_up_sync(~0U, here.row[y].y, 1);
    const double right = __shfl_down_sync(~0U, here.row[y].x, 1);
    const auto result = [&](int z) {
      return diffuse(dt, [&](int di, int dj, int dk) {
        if (z + dk < 0) return left;
        if (z + dk > 1) return right;
        const Patch& patch = di < 0 ? before : di > 0 ? after : here;
        const double2 both = y + dj < 0       ? beside.below
                             : y + dj == rows ? beside.above
                                              : patch.row[y + dj];
        return z + dk == 0 ? both.x : both.y;
      });
    };
    next.row[y] = {result(0), result(1)};
  }
  return next;
}

__global__ void __launch_bounds__(lanes* warps, 2)
    update_twice(const __grid_constant__ stencil::Tensor u, double* next,
                 const __grid_constant__ Layout layout, Box box, Box grid, double dt) {
  extern __shared__ __align__(128) char memory[];
  auto& shared = *reinterpret_cast<Shared*>(memory);
  const int lane = threadIdx.x, warp = threadIdx.y;

  Box mine = box;  // the block's results
  mine.low[0] += blockIdx.z * march;
  mine.low[1] += blockIdx.y * results_along_y;
  const int first_k = box.low[2] / 2 * 2 + blockIdx.x * results_along_z;
  mine.low[2] = max(first_k, box.low[2]);
  mine.high = {min(mine.low[0] + march, box.high[0]),
               min(mine.low[1] + results_along_y, box.high[1]),
               min(first_k + results_along_z, box.high[2])};
  const int j = mine.low[1] - 1 + warp * rows;
  const int k = first_k - 2 + 2 * lane;
  const unsigned stored = points_in(mine, j, k);
  const unsigned in_grid = points_in(grid, j, k);

  // Stage n brings plane `first + n` of the field. It completes the plane before that of the level
  // between, and the one before that of the result.
  const int first = mine.low[0] - 2;
  const unsigned stages = mine.side(0) + 4;
  stencil::TilePipeline<depth, lanes * warps> pipeline(shared.barriers, layout);
  const auto fetch = [&](unsigned stage) {
    if (stage < stages) {
      pipeline.fetch(stage, shared.field[stage % depth], u, first + stage, mine.low[1] - 2,
                     first_k - 2);
    }
    pipeline.commit(stage);
  };
  for (unsigned stage = 0; stage < depth - 1; ++stage) fetch(stage);

  Patch field[3]{}, between[3]{};
  Beside beside_field{};
#pragma unroll 3
  for (unsigned stage = 0; stage < stages; ++stage) {
    for (int n = 0; n < 2; ++n) {
      field[n] = field[n + 1];
      between[n] = between[n + 1];
    }
    auto& seams = shared.seams[stage % 2];
    seams[0][warp][lane] = between[1].row[0];
    seams[1][warp][lane] = between[1].row[rows - 1];
    pipeline.release();
    fetch(stage + depth - 1);
    pipeline.await(stage);

    const auto row = [&](int y) {
      const auto piece = shared.field[stage % depth].at[warp * rows + 1 + y][lane];
      return double2{piece.at[0], piece.at[1]};
    };
#pragma unroll
    for (int y = 0; y < rows; ++y) field[2].row[y] = row(y);
    const int i = first + static_cast<int>(stage) - 1;
    between[2] = step(dt, field[0], field[1], field[2], beside_field);
    // Around the grid the field stays zero.
    clear_others(between[2], i >= grid.low[0] && i < grid.high[0] ? in_grid : 0);
    beside_field = {row(-1), row(rows)};

    if (i <= mine.low[0]) continue;
    const Beside beside{seams[1][max(warp - 1, 0)][lane], seams[0][min(warp + 1, warps - 1)][lane]};
    store(step(dt, between[0], between[1], between[2], beside), stored,
          next + layout.offset(i - 1, j, k), layout.row);
  }
}

}  // namespace

void update_twice_on_gpu(const Setup& setup, const double* u, double* next, const Box& box,
                         cudaStream_t stream) {
  using miniapp::cuda::blocks_for;
  const Layout& layout = setup.plan.layout;
  const dim3 blocks{blocks_for(box.side(2) + box.low[2] % 2, results_along_z),
                    blocks_for(box.side(1), results_along_y), blocks_for(box.side(0), march)};
  constexpr int bytes = sizeof(Shared);
  CUDA_CHECK(
      cudaFuncSetAttribute(update_twice, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes));
  update_twice<<<blocks, dim3{lanes, warps}, bytes, stream>>>(
      stencil::describe_tensor(u, sizeof(double), layout, box.grown(2), tile_rows, lanes), next,
      layout, box, setup.grid, setup.dt);
  CUDA_CHECK(cudaGetLastError());
}

}  // namespace heat
