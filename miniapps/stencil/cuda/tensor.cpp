#include "miniapps/stencil/cuda/tensor.hpp"

#include <string>

#include "miniapps/common/cuda/runtime.hpp"
#include "miniapps/common/errors.hpp"

namespace stencil {
namespace {

using Encode = decltype(&cuTensorMapEncodeTiled);

/// From the driver at run time, so that the program need not link it. Null before Hopper.
Encode find_encoder() {
  if (miniapp::cuda::attribute(cudaDevAttrComputeCapabilityMajor) < 9) return nullptr;
  void* function = nullptr;
#if CUDART_VERSION >= 12050
  CUDA_CHECK(cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", &function, 12000,
                                              cudaEnableDefault));
#else
  CUDA_CHECK(cudaGetDriverEntryPoint("cuTensorMapEncodeTiled", &function, cudaEnableDefault));
#endif
  if (function == nullptr) throw miniapp::MissingResource("the driver has no tensor maps");
  return reinterpret_cast<Encode>(function);
}

}  // namespace

Tensor describe_tensor(const void* origin, int element_bytes, const Layout& layout, Box box,
                       int rows, int pieces) {
  static const Encode encode = find_encoder();
  const int width = piece_bytes / element_bytes;
  box.low[2] = round_down(box.low[2], width);
  Tensor tensor{{}, origin, box};
  if (encode == nullptr) return tensor;

  const std::int64_t first = layout.offset(box.low[0], box.low[1], box.low[2]) * element_bytes;
  const auto wide = [](std::int64_t number) { return static_cast<cuuint64_t>(number); };
  const std::array sides{wide(box.side(2)), wide(box.side(1)), wide(box.side(0))};
  const std::array strides{wide(layout.row) * element_bytes, wide(layout.plane) * element_bytes};
  const std::array tile{static_cast<unsigned>(pieces * width), static_cast<unsigned>(rows), 1U};
  const std::array steps{1U, 1U, 1U};
  const CUresult result = encode(
      &tensor.map,
      element_bytes == 4 ? CU_TENSOR_MAP_DATA_TYPE_FLOAT32 : CU_TENSOR_MAP_DATA_TYPE_FLOAT64, 3,
      const_cast<char*>(static_cast<const char*>(origin)) + first, sides.data(), strides.data(),
      tile.data(), steps.data(), CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_NONE,
      CU_TENSOR_MAP_L2_PROMOTION_NONE, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
  if (result != CUDA_SUCCESS) {
    throw miniapp::MissingResource("cuTensorMapEncodeTiled failed with error " +
                                   std::to_string(result));
  }
  return tensor;
}

}  // namespace stencil
