#include <cub/block/block_reduce.cuh>

#include "miniapps/heat/cuda_kernels.hpp"
#include "miniapps/stencil/cuda/fields.hpp"

namespace heat {
namespace {

using stencil::point_block;

__global__ void update_plain(const double* u, double* next, Layout layout, Box box, double dt) {
  int i, j, k;
  if (!stencil::find_point(box, i, j, k)) return;
  next[layout.offset(i, j, k)] = diffuse(dt, stencil::around(u + layout.offset(i, j, k), layout));
}

/// Launched over one plane: each thread sums along x, and each block adds its total to `sum`.
__global__ void add_squared_change(const double* u, const double* before, Layout layout, Box plane,
                                   double* sum) {
  int i, j, k;
  double mine = 0;
  if (stencil::find_point(plane, i, j, k)) {
    for (; i < layout.sides[0]; ++i) {
      const double change = u[layout.offset(i, j, k)] - before[layout.offset(i, j, k)];
      mine += change * change;
    }
  }
  using Reduce =
      cub::BlockReduce<double, point_block.x, cub::BLOCK_REDUCE_WARP_REDUCTIONS, point_block.y>;
  const double total = Reduce().Sum(mine);
  if (threadIdx.x == 0 && threadIdx.y == 0) atomicAdd(sum, total);
}

class CudaBackend final : public Backend {
 public:
  explicit CudaBackend(const Setup& setup) : setup_(setup), fields_(setup.plan) {}

  stencil::Fields& fields() override { return fields_; }

  void update(const Box& box) override {
    if (fields_.launcher().is_replaying()) return;
    const cudaStream_t stream = fields_.launcher().stream();
    const double* u = fields_.origin(current);
    double* next = fields_.origin(other);
    if (setup_.is_tuned) return update_tuned_on_gpu(setup_, u, next, box, stream);
    update_plain<<<stencil::point_grid(box), point_block, 0, stream>>>(u, next, fields_.layout(),
                                                                       box, setup_.dt);
    CUDA_CHECK(cudaGetLastError());
  }

  void update_twice(const Box& box) override {
    if (fields_.launcher().is_replaying()) return;
    update_twice_on_gpu(setup_, fields_.origin(current), fields_.origin(other), box,
                        fields_.launcher().stream());
  }

  double squared_change() override {
    const Box plane = fields_.layout().owned().with(0, 0, 1);
    sum_.set_to_zero();
    add_squared_change<<<stencil::point_grid(plane), point_block>>>(
        fields_.origin(current), fields_.origin(other), fields_.layout(), plane, sum_.data());
    CUDA_CHECK(cudaGetLastError());
    return sum_.to_host().front();
  }

 private:
  Setup setup_;
  stencil::CudaFields<double> fields_;
  miniapp::cuda::DeviceArray<double> sum_{1};
};

}  // namespace

std::unique_ptr<Backend> make_cuda_backend(const Setup& setup) {
  miniapp::cuda::use(setup.plan.device);
  return std::make_unique<CudaBackend>(setup);
}

}  // namespace heat
