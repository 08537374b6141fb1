// The shapes in which the kernel for two steps is compiled.
#include "miniapps/acoustic/cuda/march_shapes.hpp"
#include "miniapps/acoustic/cuda/two_step_kernel.cuh"

namespace acoustic {
namespace {

template <class Real, int Radius, int Rows, int Pieces>
MarchShapes::Shape shape() {
  return {reinterpret_cast<const void*>(sweep_twice<Real, Radius, Rows, Pieces>),
          Rows,
          Pieces,
          sizeof(DoubleMarchMemory<Real, Radius, Rows, Pieces>),
          Radius,
          PlaneQueue<Real, Radius>::rim};
}

}  // namespace

/// A tile is as large as the registers allow, so that its rim is a small share. With 18 or 34
/// pieces, its results are whole lines of the cache.
template <class Real>
MarchShapes two_step_shapes(int radius) {
  const auto shapes = with_radius<1, max_paired_radius>(radius, [](auto constant) {
    constexpr int r = decltype(constant)::value;
    constexpr int rows = r == 1 ? 35 : r == 2 ? 28 : 21;
    constexpr int rows_if_wide = r == 1 ? 28 : 15;
    std::vector all{shape<Real, r, rows, 18>()};
    if constexpr (r <= 2) all.push_back(shape<Real, r, rows_if_wide, 34>());
    return all;
  });
  return {shapes, Piece<Real>::width, 3 * radius + 1};
}

template MarchShapes two_step_shapes<float>(int);
template MarchShapes two_step_shapes<double>(int);

}  // namespace acoustic
