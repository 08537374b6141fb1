#include "miniapps/acoustic/cuda/march_shapes.hpp"

#include <cmath>

#include "miniapps/common/cuda/runtime.hpp"
#include "miniapps/common/errors.hpp"

namespace acoustic {
namespace {

using stencil::divide_up;

/// On a longer march neighbouring blocks drift apart, and no longer find each other's halos in L2.
/// That matters less than a costly wind-up, whose kernel is not bound by the memory.
constexpr int longest_march = 176;
constexpr int costly_wind_up = 7;

/// The ways to cut x that -a tries, with each shape.
constexpr std::array cuts_to_try{1, 2, 4, 3, 6, 8, 12, 16};

}  // namespace

MarchShapes::MarchShapes(std::vector<Shape> shapes, int width, int wind_up)
    : shapes_(std::move(shapes)), width_(width), wind_up_(wind_up) {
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

std::vector<std::string> MarchShapes::tunings() const {
  std::vector<std::string> names{"the default blocks"};
  for (const int cuts : cuts_to_try) {
    for (const Shape& shape : shapes_) {
      names.push_back("tiles of " + std::to_string(shape.rows) + " x " +
                      std::to_string(shape.pieces * width_) + ", with x cut in " +
                      std::to_string(cuts));
    }
  }
  return names;
}

/// Tiles start on a piece.
MarchShapes::Launch MarchShapes::cut(const Shape& shape, const Box& box, int cuts) const {
  using miniapp::cuda::blocks_for;
  const int planes = divide_up(box.side(0), cuts);
  const int along_z = box.high[2] - stencil::round_down(box.low[2], width_);
  return {
      shape,
      planes,
      {blocks_for(along_z, (shape.pieces - 2 * shape.rim_pieces) * width_),
       blocks_for(box.side(1), shape.rows - 2 * shape.rim_rows), blocks_for(box.side(0), planes)}};
}

MarchShapes::Launch MarchShapes::choose(const Box& box) const {
  if (tuning_ > 0)
    return cut(shapes_[(tuning_ - 1) % shapes_.size()], box,
               cuts_to_try.at((tuning_ - 1) / shapes_.size()));
  // Blocks run in waves. Short ones fill the last wave better, but each has planes to wind up on.
  const int fewest_cuts = wind_up_ >= costly_wind_up ? 1 : divide_up(box.side(0), longest_march);
  std::pair best{shapes_.data(), fewest_cuts};
  double least = HUGE_VAL;
  for (const Shape& shape : shapes_) {
    // The narrow tile has more halo for its size, and costs about 7% more for each point.
    const double plane_cost = shape.per_multiprocessor * shape.rows * (shape.pieces + 2.5);
    for (int cuts = fewest_cuts; cuts <= std::min(box.side(0), fewest_cuts + 63); ++cuts) {
      const Launch launch = cut(shape, box, cuts);
      const double blocks = 1.0 * launch.grid.x * launch.grid.y * launch.grid.z;
      const double cost =
          std::ceil(blocks / shape.resident) * (launch.planes + wind_up_) * plane_cost;
      if (cost < least) best = {&shape, cuts};
      least = std::min(least, cost);
    }
  }
  return cut(*best.first, box, best.second);
}

void MarchShapes::Launch::start(const void* argument, cudaStream_t stream) const {
  void* only = const_cast<void*>(argument);
  CUDA_CHECK(cudaLaunchKernel(shape.kernel, grid, dim3(shape.pieces, shape.rows), &only,
                              shape.shared_bytes, stream));
}

}  // namespace acoustic
