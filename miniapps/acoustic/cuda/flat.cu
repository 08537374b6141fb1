#include "miniapps/acoustic/cuda/flat.hpp"
#include "miniapps/acoustic/flat_march.hpp"
#include "miniapps/common/cuda/runtime.hpp"

namespace acoustic {
namespace {

using stencil::divide_up;

constexpr int block = 128;

/// The rows for each thread that -a tries.
constexpr std::array marches_to_try{16, 64, 8, 128, 4, 32, 256};

template <int Radius, class Real>
__global__ void __launch_bounds__(block) sweep_flat(const __grid_constant__ Operands<Real> operands,
                                                    const Box box, int first, int rows) {
  const int k = first + (blockIdx.x * block + threadIdx.x) * stencil::Piece<Real>::width;
  const int from = box.low[0] + blockIdx.y * rows;
  if (k < box.high[2]) march_flat<Radius>(operands, box, from, min(from + rows, box.high[0]), k);
}

}  // namespace

template <class Real>
FlatSweeps<Real>::FlatSweeps(int radius) {
  kernel_ = with_radius(radius, [](auto r) { return &sweep_flat<decltype(r)::value, Real>; });
  CUDA_CHECK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident_, kernel_, block, 0));
  resident_ *= miniapp::cuda::attribute(cudaDevAttrMultiProcessorCount);
}

template <class Real>
std::vector<std::string> FlatSweeps<Real>::tunings() const {
  std::vector<std::string> names{"the default blocks"};
  for (const int rows : marches_to_try)
    names.push_back("marches of " + std::to_string(rows) + " rows");
  return names;
}

template <class Real>
void FlatSweeps<Real>::sweep(const Operands<Real>& operands, const Box& box,
                             cudaStream_t stream) const {
  constexpr int width = stencil::Piece<Real>::width;
  const int first = stencil::round_down(box.low[2], width);
  const int along_z = divide_up(box.high[2] - first, block * width);
  // A march reads rows beyond both of its ends. If it is short, those are still in the L2 cache
  // from its neighbours. The GPU also needs several waves of blocks to stay full.
  const int rows = tuning_ > 0 ? marches_to_try.at(tuning_ - 1)
                               : std::clamp(along_z * box.side(0) / (4 * resident_), 1, 8);
  kernel_<<<dim3(along_z, divide_up(box.side(0), rows)), block, 0, stream>>>(operands, box, first,
                                                                             rows);
  CUDA_CHECK(cudaGetLastError());
}

template class FlatSweeps<float>;
template class FlatSweeps<double>;

}  // namespace acoustic
