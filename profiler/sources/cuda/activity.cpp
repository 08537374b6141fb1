// CUPTI's activity API: its buffers, their records decoded into plain values, and collecting the
// records while the contexts that hold them still exist.
#include <cstdlib>

#include "sources/cuda/sharing.hpp"
#include "sources/cuda/source.hpp"

namespace sonde::cuda {
namespace {

using gpu::Direction;
using gpu::Kind;
using gpu::Record;

#if CUPTI_API_VERSION >= 26
using CopyRecord = CUpti_ActivityMemcpy6;
#else
using CopyRecord = CUpti_ActivityMemcpy5;
#endif

std::atomic<std::size_t> buffer_bytes = 1U << 20U;  ///< any thread lowers it or asks for a buffer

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

gpu::launch::Memory memory_of(std::uint8_t copy_kind, std::uint8_t from, std::uint8_t to) {
  using gpu::launch::Memory;
  const auto has = [&](CUpti_ActivityMemoryKind kind) { return from == kind || to == kind; };
  if (has(CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE)) return Memory::pageable;
  if (has(CUPTI_ACTIVITY_MEMORY_KIND_MANAGED) || has(CUPTI_ACTIVITY_MEMORY_KIND_MANAGED_STATIC))
    return Memory::managed;
  if (has(CUPTI_ACTIVITY_MEMORY_KIND_PINNED)) return Memory::pinned;
  if (has(CUPTI_ACTIVITY_MEMORY_KIND_ARRAY)) return Memory::array;
  if (copy_kind == CUPTI_ACTIVITY_MEMCPY_KIND_PTOP) return Memory::peer;
  return direction_of(copy_kind) == Direction::on_device ? Memory::device : Memory::unknown;
}

/// Overwrites `record`, keeping the memory of its name.
template <class Raw>
void decode(const CUpti_Activity& any, Kind kind, Record& record) {
  const auto& raw = reinterpret_cast<const Raw&>(any);
  record = {{kind, std::move(record.activity.kernel)},
            source->ids.widen(raw.correlationId),
            0,
            raw.start,
            raw.end};
  record.activity.kernel.clear();
  record.device = raw.deviceId;
  record.stream = raw.streamId;
  record.context = raw.contextId;
  record.graph = raw.graphId;
  if constexpr (requires { raw.name; }) record.activity.kernel = raw.name ? raw.name : "(unnamed)";
  if constexpr (requires { raw.gridX; }) {
    const auto blocks = std::uint64_t{1} * raw.gridX * raw.gridY * raw.gridZ;
    const auto& sizes = source->multiprocessors;
    if (raw.deviceId < sizes.size() && blocks < sizes[raw.deviceId]) record.narrow_blocks = blocks;
    record.shape = source->shapes.of(raw, record.activity.kernel);
  }
  if constexpr (requires { raw.bytes; }) record.bytes = raw.bytes;
  if constexpr (requires { raw.runtimeCorrelationId; })
    record.other_id = source->ids.widen(raw.runtimeCorrelationId);
  if constexpr (requires { raw.copyCount; }) {
    if (cupti().version >= 26) record.count = std::max<std::uint64_t>(raw.copyCount, 1);
  }
  if constexpr (requires { raw.copyKind; }) {
    record.activity.direction = direction_of(raw.copyKind);
    record.memory = memory_of(raw.copyKind, raw.srcKind, raw.dstKind);
    record.activity.pageable = record.memory == gpu::launch::Memory::pageable;
  }
}

/// A later version of a record only adds fields, so the types here read the records of CUDA 11.8 to
/// 13. The one later field that is used is read only from a CUPTI that has it.
bool decode_any(const CUpti_Activity& any, Record& record) {
  // Records of the kind KERNEL come while the program asks for them.
  if (any.kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL || any.kind == CUPTI_ACTIVITY_KIND_KERNEL) {
    decode<CUpti_ActivityKernel9>(any, Kind::kernel, record);
  } else if (any.kind == CUPTI_ACTIVITY_KIND_MEMCPY) {
    decode<CopyRecord>(any, Kind::copy, record);
  } else if (any.kind == CUPTI_ACTIVITY_KIND_MEMCPY2) {
    decode<CUpti_ActivityMemcpyPtoP4>(any, Kind::copy, record);
  } else if (any.kind == CUPTI_ACTIVITY_KIND_MEMSET) {
    decode<CUpti_ActivityMemset4>(any, Kind::memset, record);
  } else {
    return false;
  }
  return true;
}

void count_dropped() {
  std::size_t dropped = 0;
  cupti().ActivityGetNumDroppedRecords(nullptr, 0U, &dropped);
  if (dropped == 0) return;
  source->attribution.dropped(dropped);
  sharing::count_dropped(dropped);
}

/// With no buffer, CUPTI drops records and counts them.
void CUPTIAPI give_buffer(std::uint8_t** buffer, std::size_t* size, std::size_t* max_records) {
  const std::size_t bytes = buffer_bytes;
  *buffer = static_cast<std::uint8_t*>(std::malloc(bytes));
  *size = *buffer != nullptr ? bytes : 0;
  *max_records = 0;
}

void take_record(std::span<const std::uint8_t> bytes, const std::optional<gpu::Timebase>& timebase,
                 Record& record) try {
  const auto& raw = *reinterpret_cast<const CUpti_Activity*>(bytes.data());
  const bool is_work = decode_any(raw, record);
  sharing::offer(bytes, raw.kind, is_work ? &record : nullptr);
  if (!is_work) return;
  if (timebase) timebase->convert(record);
  source->attribution.completed(record);
  samplers::completed(record);
} catch (const std::exception&) {
  source->attribution.dropped(1);
}

void CUPTIAPI take_buffer(CUcontext /*context*/, std::uint32_t /*stream*/, std::uint8_t* buffer,
                          std::size_t /*size*/, std::size_t filled) {
  const std::optional<gpu::Timebase> timebase = sharing::timebase();
  CUpti_Activity* raw = nullptr;
  const std::uint8_t* const end = buffer + filled;
  const auto next = [&] {
    return cupti().ActivityGetNextRecord(buffer, filled, &raw) == CUPTI_SUCCESS
               ? reinterpret_cast<const std::uint8_t*>(raw)
               : end;
  };
  Record record;
  for (const std::uint8_t* start = next(); start != end;) {
    const std::uint8_t* following = next();
    take_record({std::exchange(start, following), following}, timebase, record);
  }
  std::free(buffer);
  count_dropped();
  sharing::buffer_ended();
}

std::recursive_mutex exit_mutex;      ///< held by the thread that drains, so that an exit waits
std::atomic<bool> has_exited{false};  ///< set by the thread that exits

}  // namespace

CUptiResult start_activity_records() {
  CUptiResult result = registration::register_callbacks({give_buffer, take_buffer});
  for (const CUpti_ActivityKind kind : sharing::own_kinds) {
    if (result == CUPTI_SUCCESS) result = cupti().ActivityEnable(kind);
  }
  return result;
}

void use_small_buffers() { buffer_bytes = 1U << 13U; }

void drain(Flush what, std::optional<gpu::Contexts::Choice> awaited) {
  const std::scoped_lock lock(exit_mutex);
  if (has_exited || !source->has_seen_context || !source->attribution.has_listeners()) return;
  try {
    if (awaited) source->contexts.wait_for(*awaited);
  } catch (const std::exception&) {
    // No thread could be started to wait, so the work that is under way will be counted as lost.
  }
  sharing::adopt_unseen_client();
  const bool is_forced = what == Flush::everything && !sharing::is_collecting();
  cupti().ActivityFlushAll(is_forced ? std::uint32_t{CUPTI_ACTIVITY_FLAG_FLUSH_FORCED} : 0U);
  count_dropped();
}

void drain_at_exit() {
  if (::getpid() != source->pid) return void(has_exited = true);
  sharing::end();
  const std::scoped_lock lock(exit_mutex);
  drain(Flush::everything);
  has_exited = true;
}

}  // namespace sonde::cuda
