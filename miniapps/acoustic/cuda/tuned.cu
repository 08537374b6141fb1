// The shapes in which the kernel for one step is compiled.
#include "miniapps/acoustic/cuda/march_kernel.cuh"
#include "miniapps/acoustic/cuda/march_shapes.hpp"

namespace acoustic {
namespace {

template <class Real, int Radius, int Rows, int Pieces>
MarchShapes::Shape shape() {
  return {reinterpret_cast<const void*>(sweep_tuned<Real, Radius, Rows, Pieces>), Rows, Pieces,
          sizeof(MarchMemory<Real, Radius, Rows, Pieces>)};
}

}  // namespace

template <class Real>
MarchShapes one_step_shapes(int radius) {
  const auto shapes = with_radius(radius, [](auto constant) {
    constexpr int r = decltype(constant)::value;
    return std::vector{shape<Real, r, 16, 32>(), shape<Real, r, 16, 16>()};
  });
  return {shapes, Piece<Real>::width, radius + 1};
}

template MarchShapes one_step_shapes<float>(int);
template MarchShapes one_step_shapes<double>(int);

}  // namespace acoustic
