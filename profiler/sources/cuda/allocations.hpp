// The GPU memory that the program holds, from the driver calls that allocate, map and free it.
#pragma once

#include "sources/cuda/source.hpp"
#include "sources/gpu/ledger.hpp"

namespace sonde::cuda::allocations {

/// Any thread may change the ledger, under its lock. The core learns of each new total.
inline void change(const std::function<void(gpu::Ledger&)>& edit) {
  static std::mutex mutex;
  static auto& ledger = *new gpu::Ledger;
  const std::scoped_lock lock(mutex);
  const std::uint64_t before = ledger.total();
  edit(ledger);
  if (ledger.total() != before) core::recorder().gpu().set_memory_in_use(ledger.total());
}

/// At the exit of a driver call that succeeded, and was not captured into a graph.
inline void note(std::string_view call, const CUpti_CallbackData& info) {
  change([&](gpu::Ledger& ledger) {
    if (call == "cuMemAlloc" || call == "cuMemAllocManaged" || call == "cuMemAllocAsync" ||
        call == "cuMemAllocFromPoolAsync") {
      const auto& alike = arguments_of<cuMemAlloc_v2_params>(info);  // all four begin alike
      ledger.allocate(*alike.dptr, alike.bytesize,
                      call.ends_with("Async") ? nullptr : info.context);
    } else if (call == "cuMemAllocPitch") {
      const auto& pitched = arguments_of<cuMemAllocPitch_v2_params>(info);
      ledger.allocate(*pitched.dptr, *pitched.pPitch * pitched.Height, info.context);
    } else if (call == "cuMemFree" || call == "cuMemFreeAsync") {
      ledger.free(arguments_of<cuMemFree_v2_params>(info).dptr);
    } else if (call == "cuMemCreate") {
      const auto& created = arguments_of<cuMemCreate_params>(info);
      if (created.prop->location.type == CU_MEM_LOCATION_TYPE_DEVICE)
        ledger.create(*created.handle, created.size);
    } else if (call == "cuMemRetainAllocationHandle") {
      const auto& retained = arguments_of<cuMemRetainAllocationHandle_params>(info);
      ledger.retain(*retained.handle, reinterpret_cast<std::uintptr_t>(retained.addr));
    } else if (call == "cuMemRelease") {
      ledger.release(arguments_of<cuMemRelease_params>(info).handle);
    } else if (call == "cuMemMap") {
      const auto& mapped = arguments_of<cuMemMap_params>(info);
      ledger.map(mapped.ptr, mapped.size, mapped.handle);
    } else if (call == "cuMemUnmap") {
      const auto& unmapped = arguments_of<cuMemUnmap_params>(info);
      ledger.unmap(unmapped.ptr, unmapped.size);
    }
  });
}

inline void replay(std::span<const gpu::MemoryNode> nodes) {
  change([&](gpu::Ledger& ledger) {
    core::recorder().gpu().set_memory_in_use(ledger.replay(nodes));
    core::recorder().gpu().set_memory_in_use(ledger.total());
  });
}

inline void forget(CUcontext context) {
  change([&](gpu::Ledger& ledger) { ledger.forget(context); });
}

}  // namespace sonde::cuda::allocations
