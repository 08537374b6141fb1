// The tuned variant on the GPU. The plain kernel has one 8-byte load from memory under way in each
// thread, too little to keep the memory busy. Here a thread takes a brick of 4 x 2 x 2 points, and
// asks for all of it, 16 bytes at a time, before it computes.
#include "miniapps/common/cuda/runtime.hpp"
#include "miniapps/heat/cuda_kernels.hpp"

namespace heat {
namespace {

constexpr int planes = 4;
constexpr int rows = 2;
constexpr int pair = 2;
constexpr dim3 block{32, 4};

/// Not inlined, so that the rare case costs the common one no registers.
__device__ __noinline__ void update_singly(const double* u, double* next, const Layout& layout,
                                           const Box& box, double dt, int i0, int j0, int k0) {
  for (int n = 0; n < planes * rows * pair; ++n) {
    const int i = i0 + n / (rows * pair), j = j0 + n / pair % rows, k = k0 + n % pair;
    if (!box.contains(i, j, k)) continue;
    next[layout.offset(i, j, k)] = diffuse(dt, stencil::around(u + layout.offset(i, j, k), layout));
  }
}

__global__ void __launch_bounds__(block.x* block.y)
    update_tuned(const double* __restrict__ u, double* __restrict__ next,
                 const __grid_constant__ Layout layout, const __grid_constant__ Box box,
                 double dt) {
  const int i = box.low[0] + blockIdx.z * planes;
  const int j = box.low[1] + (blockIdx.y * block.y + threadIdx.y) * rows;
  const int k = (box.low[2] / pair + blockIdx.x * block.x + threadIdx.x) * pair;
  if (j >= box.high[1] || k >= box.high[2]) return;
  if (k < box.low[2] || !box.contains(i + planes - 1, j + rows - 1, k + pair - 1)) {
    return update_singly(u, next, layout, box, dt, i, j, k);
  }
  u += layout.offset(i, j, k);
  next += layout.offset(i, j, k);
  const auto load = [&](int x, int y) {
    return __ldg(reinterpret_cast<const double2*>(u + layout.offset(x, y, 0)));
  };

  double2 brick[planes + 2][rows];  // with the planes before and after it
#pragma unroll
  for (int n = 0; n < (planes + 2) * rows; ++n)
    brick[n / rows][n % rows] = load(n / rows - 1, n % rows);

#pragma unroll
  for (int n = 0; n < planes * rows; ++n) {
    const int x = n / rows, y = n % rows;
    const auto result = [&](int z) {
      return diffuse(dt, [&](int di, int dj, int dk) {
        // What lies beside the brick is in other threads' bricks, and so comes from the cache.
        if (z + dk < 0 || z + dk >= pair) return __ldg(u + layout.offset(x, y, z + dk));
        const bool is_beside = y + dj < 0 || y + dj >= rows;
        const double2 both = is_beside ? load(x, y + dj) : brick[x + 1 + di][y + dj];
        return z + dk == 0 ? both.x : both.y;
      });
    };
    __stcs(reinterpret_cast<double2*>(next + layout.offset(x, y, 0)), {result(0), result(1)});
  }
}

}  // namespace

void update_tuned_on_gpu(const Setup& setup, const double* u, double* next, const Box& box,
                         cudaStream_t stream) {
  using miniapp::cuda::blocks_for;
  const dim3 grid{blocks_for(box.side(2) + box.low[2] % pair, block.x * pair),
                  blocks_for(box.side(1), block.y * rows), blocks_for(box.side(0), planes)};
  update_tuned<<<grid, block, 0, stream>>>(u, next, setup.plan.layout, box, setup.dt);
  CUDA_CHECK(cudaGetLastError());
}

}  // namespace heat
