#include "sources/cuda/activity.hpp"

#include <cstdlib>

#include "sources/cuda/driver.hpp"

namespace sonde::cuda {
namespace {

using model::Direction;
using model::GpuKind;

// A later version of a record only adds fields, so these read the records of CUDA 12 and 13.
using KernelRecord = CUpti_ActivityKernel9;
using MemsetRecord = CUpti_ActivityMemset4;
using PeerCopyRecord = CUpti_ActivityMemcpyPtoP4;
#if CUPTI_API_VERSION >= 26
using CopyRecord = CUpti_ActivityMemcpy6;
#else
using CopyRecord = CUpti_ActivityMemcpy5;
#endif

std::atomic<std::size_t> buffer_bytes = std::size_t{1} << 20U;

Attribution* sink = nullptr;

Direction direction_of(std::uint8_t copy_kind) {
  switch (copy_kind) {
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOD:
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOA:
      return Direction::to_device;
    case CUPTI_ACTIVITY_MEMCPY_KIND_DTOH:
    case CUPTI_ACTIVITY_MEMCPY_KIND_ATOH:
      return Direction::to_host;
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOH:
      return Direction::on_host;
    case CUPTI_ACTIVITY_MEMCPY_KIND_UNKNOWN:
      return Direction::none;
    default:
      return Direction::on_device;
  }
}

/// Overwrites `record`, keeping the memory of its name.
template <class Raw>
void decode(const CUpti_Activity& any, GpuKind kind, Record& record) {
  const auto& raw = reinterpret_cast<const Raw&>(any);
  record = {{kind, std::move(record.activity.kernel)}, raw.correlationId, 0, raw.start, raw.end};
  record.activity.kernel.clear();
  record.device = raw.deviceId;
  record.stream = raw.streamId;
  if constexpr (requires { raw.name; }) record.activity.kernel = raw.name ? raw.name : "(unnamed)";
  if constexpr (requires { raw.gridX; }) {
    const auto blocks = std::uint64_t{1} * raw.gridX * raw.gridY * raw.gridZ;
    if (blocks < multiprocessors_of(raw.deviceId)) record.narrow_blocks = blocks;
  }
  if constexpr (requires { raw.bytes; }) record.bytes = raw.bytes;
  if constexpr (requires { raw.runtimeCorrelationId; }) record.other_id = raw.runtimeCorrelationId;
  if constexpr (requires { raw.copyCount; })
    record.count = std::max<std::uint64_t>(raw.copyCount, 1);
  if constexpr (requires { raw.copyKind; }) {
    record.activity.direction = direction_of(raw.copyKind);
    record.activity.pageable = raw.srcKind == CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE ||
                               raw.dstKind == CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE;
  }
}

bool decode_any(const CUpti_Activity& any, Record& record) {
  switch (any.kind) {
    case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL:
      decode<KernelRecord>(any, GpuKind::kernel, record);
      return true;
    case CUPTI_ACTIVITY_KIND_MEMCPY:
      decode<CopyRecord>(any, GpuKind::memcpy, record);
      return true;
    case CUPTI_ACTIVITY_KIND_MEMCPY2:
      decode<PeerCopyRecord>(any, GpuKind::memcpy, record);
      return true;
    case CUPTI_ACTIVITY_KIND_MEMSET:
      decode<MemsetRecord>(any, GpuKind::memset, record);
      return true;
    default:
      return false;
  }
}

void count_dropped() {
  std::size_t dropped = 0;
  cuptiActivityGetNumDroppedRecords(nullptr, 0, &dropped);
  if (dropped > 0) sink->dropped(dropped);
}

/// With no buffer, CUPTI drops records and counts them.
void CUPTIAPI give_buffer(std::uint8_t** buffer, std::size_t* size, std::size_t* max_records) {
  const std::size_t bytes = buffer_bytes;
  *buffer = static_cast<std::uint8_t*>(std::malloc(bytes));
  *size = *buffer != nullptr ? bytes : 0;
  *max_records = 0;
}

void CUPTIAPI take_buffer(CUcontext /*context*/, std::uint32_t /*stream*/, std::uint8_t* buffer,
                          std::size_t /*size*/, std::size_t filled) {
  Record record;
  CUpti_Activity* raw = nullptr;
  while (cuptiActivityGetNextRecord(buffer, filled, &raw) == CUPTI_SUCCESS) {
    try {
      if (decode_any(*raw, record)) sink->completed(record);
    } catch (const std::exception&) {
      sink->dropped(1);
    }
  }
  std::free(buffer);
  count_dropped();
}

}  // namespace

CUptiResult start_activity_records(Attribution& attribution) {
  sink = &attribution;
  CUptiResult result = cuptiActivityRegisterCallbacks(give_buffer, take_buffer);
  // CONCURRENT_KERNEL, because KERNEL would make kernels run one at a time.
  for (const CUpti_ActivityKind kind :
       {CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_MEMCPY,
        CUPTI_ACTIVITY_KIND_MEMCPY2, CUPTI_ACTIVITY_KIND_MEMSET}) {
    if (result == CUPTI_SUCCESS) result = cuptiActivityEnable(kind);
  }
  return result;
}

void use_small_buffers() { buffer_bytes = std::size_t{1} << 13U; }

void flush_activity_records(Flush what) {
  cuptiActivityFlushAll(what == Flush::everything ? CUPTI_ACTIVITY_FLAG_FLUSH_FORCED : 0);
  count_dropped();
}

}  // namespace sonde::cuda
