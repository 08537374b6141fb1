#include "sources/cuda/allocations.hpp"

#include "core/recorder.hpp"
#include "sources/cuda/cupti.hpp"

namespace sonde::cuda {

void Allocations::note(std::string_view call, const CUpti_CallbackData& info) {
  const std::scoped_lock lock(mutex_);
  const std::uint64_t before = ledger_.total();
  if (call == "cuMemAlloc" || call == "cuMemAllocManaged" || call == "cuMemAllocAsync" ||
      call == "cuMemAllocFromPoolAsync") {
    const auto& alike = arguments_of<cuMemAlloc_v2_params>(info);  // they all begin so
    ledger_.allocate(*alike.dptr, alike.bytesize, call.ends_with("Async") ? nullptr : info.context);
  } else if (call == "cuMemAllocPitch") {
    const auto& pitched = arguments_of<cuMemAllocPitch_v2_params>(info);
    ledger_.allocate(*pitched.dptr, *pitched.pPitch * pitched.Height, info.context);
  } else if (call == "cuMemFree" || call == "cuMemFreeAsync") {
    ledger_.free(arguments_of<cuMemFree_v2_params>(info).dptr);
  } else if (call == "cuMemCreate") {
    const auto& created = arguments_of<cuMemCreate_params>(info);
    if (created.prop->location.type == CU_MEM_LOCATION_TYPE_DEVICE)
      ledger_.create(*created.handle, created.size);
  } else if (call == "cuMemRetainAllocationHandle") {
    const auto& retained = arguments_of<cuMemRetainAllocationHandle_params>(info);
    ledger_.retain(*retained.handle, reinterpret_cast<std::uintptr_t>(retained.addr));
  } else if (call == "cuMemRelease") {
    ledger_.release(arguments_of<cuMemRelease_params>(info).handle);
  } else if (call == "cuMemMap") {
    const auto& mapped = arguments_of<cuMemMap_params>(info);
    ledger_.map(mapped.ptr, mapped.size, mapped.handle);
  } else if (call == "cuMemUnmap") {
    const auto& unmapped = arguments_of<cuMemUnmap_params>(info);
    ledger_.unmap(unmapped.ptr, unmapped.size);
  }
  if (ledger_.total() != before) core::recorder().gpu().set_memory_in_use(ledger_.total());
}

void Allocations::replay(std::span<const MemoryNode> nodes) {
  const std::scoped_lock lock(mutex_);
  core::recorder().gpu().set_memory_in_use(ledger_.replay(nodes));
  core::recorder().gpu().set_memory_in_use(ledger_.total());
}

void Allocations::forget(CUcontext context) {
  const std::scoped_lock lock(mutex_);
  const std::uint64_t before = ledger_.total();
  ledger_.forget(context);
  if (ledger_.total() != before) core::recorder().gpu().set_memory_in_use(ledger_.total());
}

}  // namespace sonde::cuda
