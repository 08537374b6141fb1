#include "miniapps/acoustic/cuda/march_kernel.cuh"
#include "miniapps/acoustic/cuda/tuned.hpp"
#include "miniapps/common/cuda/runtime.hpp"
#include "miniapps/common/errors.hpp"

namespace acoustic {
namespace {

using stencil::divide_up;

/// On a longer march neighbouring blocks drift apart, and no longer find each other's halos in L2.
constexpr int longest_march = 176;

/// The ways to cut x that -a tries, with each shape.
constexpr std::array cuts_to_try{1, 2, 4, 3, 6, 8, 12, 16};

template <class Shape, class Real, int Radius, int Rows, int Pieces>
Shape shape_of() {
  return {sweep_tuned<Real, Radius, Rows, Pieces>, Rows, Pieces,
          sizeof(MarchMemory<Real, Radius, Rows, Pieces>)};
}

/// Tiles start on a piece.
template <class Real>
int tiles_along_z(const Box& box, int pieces) {
  constexpr int width = Piece<Real>::width;
  return divide_up(box.high[2] - stencil::round_down(box.low[2], width), pieces * width);
}

}  // namespace

template <class Real>
TunedSweeps<Real>::TunedSweeps(const Setup<Real>& setup)
    : radius_(setup.radius), nonzero_(setup.nonzero) {
  shapes_ = with_radius(radius_, [](auto radius) {
    constexpr int r = decltype(radius)::value;
    return std::vector{shape_of<Shape, Real, r, 16, 32>(), shape_of<Shape, Real, r, 16, 16>()};
  });
  const int most_bytes = miniapp::cuda::attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin);
  std::erase_if(shapes_, [&](const Shape& shape) { return shape.shared_bytes > most_bytes; });
  if (shapes_.empty()) {
    throw miniapp::MissingResource("this GPU has too little shared memory; try --variant plain");
  }
  for (Shape& shape : shapes_) {
    CUDA_CHECK(cudaFuncSetAttribute(shape.kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                    shape.shared_bytes));
    CUDA_CHECK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(
        &shape.per_multiprocessor, shape.kernel, shape.rows * shape.pieces, shape.shared_bytes));
    shape.resident =
        shape.per_multiprocessor * miniapp::cuda::attribute(cudaDevAttrMultiProcessorCount);
  }
}

template <class Real>
std::vector<std::string> TunedSweeps<Real>::tunings() const {
  std::vector<std::string> names{"the default blocks"};
  for (const int cuts : cuts_to_try) {
    for (const Shape& shape : shapes_) {
      names.push_back("tiles of " + std::to_string(shape.rows) + " x " +
                      std::to_string(shape.pieces * Piece<Real>::width) + ", with x cut in " +
                      std::to_string(cuts));
    }
  }
  return names;
}

template <class Real>
auto TunedSweeps<Real>::choose(const Box& box) const -> Launch {
  if (tuning_ > 0) {
    return {&shapes_[(tuning_ - 1) % shapes_.size()],
            divide_up(box.side(0), cuts_to_try.at((tuning_ - 1) / shapes_.size()))};
  }
  // Blocks run in waves. Short ones fill the last wave better, but each has planes to wind up on.
  const int fewest_cuts = divide_up(box.side(0), longest_march);
  Launch best{};
  double least = HUGE_VAL;
  for (const Shape& shape : shapes_) {
    const std::int64_t tiles =
        std::int64_t{divide_up(box.side(1), shape.rows)} * tiles_along_z<Real>(box, shape.pieces);
    // The narrow tile has more halo for its size, and costs about 7% more for each point.
    const double plane_cost = shape.per_multiprocessor * (shape.pieces + 2.5);
    for (int cuts = fewest_cuts; cuts <= std::min(box.side(0), fewest_cuts + 63); ++cuts) {
      const int planes = divide_up(box.side(0), cuts);
      const std::int64_t blocks = tiles * divide_up(box.side(0), planes);
      const std::int64_t waves = (blocks + shape.resident - 1) / shape.resident;
      const double cost = static_cast<double>(waves) * (planes + radius_ + 1) * plane_cost;
      if (cost < least) {
        least = cost;
        best = {&shape, planes};
      }
    }
  }
  return best;
}

template <class Real>
void TunedSweeps<Real>::sweep(const Operands<Real>& operands, const Box& box) const {
  const Launch launch = choose(box);
  const Shape& shape = *launch.shape;
  const auto tensor = [&](const Real* field, const Box& points, int halo) {
    return stencil::describe_tensor(field, sizeof(Real), operands.layout, points,
                                    shape.rows + 2 * halo,
                                    shape.pieces + 2 * divide_up(halo, Piece<Real>::width));
  };
  const Box read =
      operands.pass == Pass::ot4 ? box.grown(radius_) : box.grown(radius_).within(nonzero_);
  const March<Real> march{tensor(operands.input, read, radius_),
                          tensor(operands.courant, box, 0),
                          tensor(operands.output, box, 0),
                          operands,
                          box,
                          launch.planes};
  const dim3 grid(tiles_along_z<Real>(box, shape.pieces), divide_up(box.side(1), shape.rows),
                  divide_up(box.side(0), launch.planes));
  shape.kernel<<<grid, dim3(shape.pieces, shape.rows), shape.shared_bytes>>>(march);
  CUDA_CHECK(cudaGetLastError());
}

template class TunedSweeps<float>;
template class TunedSweeps<double>;

}  // namespace acoustic
