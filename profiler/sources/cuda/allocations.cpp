#include "sources/cuda/allocations.hpp"

#include "core/source.hpp"

namespace sonde::cuda {

void Allocations::note(std::string_view call, const CUpti_CallbackData& info) {
  const void* arguments = info.functionParams;
  if (call == "cuMemAlloc" || call == "cuMemAllocManaged" || call == "cuMemAllocAsync" ||
      call == "cuMemAllocFromPoolAsync") {
    const auto& alike = *static_cast<const cuMemAlloc_v2_params*>(arguments);  // they all begin so
    change({false, *alike.dptr},
           {alike.bytesize, call.ends_with("Async") ? nullptr : info.context});
  } else if (call == "cuMemAllocPitch") {
    const auto& pitched = *static_cast<const cuMemAllocPitch_v2_params*>(arguments);
    change({false, *pitched.dptr}, {*pitched.pPitch * pitched.Height, info.context});
  } else if (call == "cuMemCreate") {
    const auto& created = *static_cast<const cuMemCreate_params*>(arguments);
    if (created.prop->location.type == CU_MEM_LOCATION_TYPE_DEVICE) {
      change({true, *created.handle}, {created.size, nullptr});
    }
  } else if (call == "cuMemFree" || call == "cuMemFreeAsync") {
    change({false, static_cast<const cuMemFree_v2_params*>(arguments)->dptr}, {});
  } else if (call == "cuMemRelease") {
    change({true, static_cast<const cuMemRelease_params*>(arguments)->handle}, {});
  }
}

void Allocations::change(Key key, Block block) {
  const std::scoped_lock lock(mutex_);
  total_ += block.bytes - blocks_[key].bytes;
  if (block.bytes == 0) {
    blocks_.erase(key);
  } else {
    blocks_[key] = block;
  }
  core::host().set_gpu_memory(total_);
}

void Allocations::forget(CUcontext context) {
  const std::scoped_lock lock(mutex_);
  const std::size_t freed = std::erase_if(blocks_, [&](const auto& entry) {
    if (entry.second.context == context) total_ -= entry.second.bytes;
    return entry.second.context == context;
  });
  if (freed > 0) core::host().set_gpu_memory(total_);
}

}  // namespace sonde::cuda
