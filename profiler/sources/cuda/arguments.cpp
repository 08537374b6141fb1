// What the arguments of some driver calls say.
#include "sources/cuda/calls.hpp"

namespace sonde::cuda {

std::optional<bool> has_bytes(const ApiCall& call, const CUpti_CallbackData& info) {
  std::string_view name = call.name;
  if (name.ends_with("Async")) name.remove_suffix(5);
  // The calls of each group have their sizes in the same places.
  if (name == "cuMemcpy" || name == "cuMemcpyHtoD" || name == "cuMemcpyDtoH" ||
      name == "cuMemcpyDtoD")
    return arguments_of<cuMemcpy_params>(info).ByteCount > 0;
  if (name == "cuMemcpyPeer") return arguments_of<cuMemcpyPeer_params>(info).ByteCount > 0;
  if (name == "cuMemcpy2D" || name == "cuMemcpy2DUnaligned") {
    const CUDA_MEMCPY2D& copy = *arguments_of<cuMemcpy2D_v2_params>(info).pCopy;
    return copy.WidthInBytes > 0 && copy.Height > 0;
  }
  if (name == "cuMemcpy3D") {
    const CUDA_MEMCPY3D& copy = *arguments_of<cuMemcpy3D_v2_params>(info).pCopy;
    return copy.WidthInBytes > 0 && copy.Height > 0 && copy.Depth > 0;
  }
  if (name.starts_with("cuMemsetD2D")) {
    const auto& area = arguments_of<cuMemsetD2D8_v2_params>(info);
    return area.Width > 0 && area.Height > 0;
  }
  if (name.starts_with("cuMemsetD")) return arguments_of<cuMemsetD8_v2_params>(info).N > 0;
  return std::nullopt;
}

gpu::Contexts::Choice doomed_by(const ApiCall& call, const CUpti_CallbackData& info) {
  if (call.name == "cuCtxDestroy" || call.name == "cuCtxDetach")
    return {arguments_of<CUcontext>(info)};
  if (call.name.starts_with("cuDevicePrimaryCtx"))
    return {.device = static_cast<unsigned>(arguments_of<CUdevice>(info))};
  return {call.name == "cuGreenCtxDestroy" ? nullptr : info.context};
}

CUcontext awaited_by(const CUpti_CallbackData& info) {
  const bool names_one = std::string_view(info.functionName).ends_with("_v2") &&  // since CUDA 13
                         arguments_of<CUcontext>(info) != nullptr;
  return names_one ? arguments_of<CUcontext>(info) : info.context;
}

}  // namespace sonde::cuda
