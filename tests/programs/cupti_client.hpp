// A program's own use of CUPTI, which counts what it is given.
#pragma once

#include <cupti.h>

#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <set>
#include <stdexcept>
#include <string>
#include <string_view>

namespace client {

struct Counts {
  std::mutex mutex;
  std::set<void*> buffers;  ///< that are out
  int foreign_buffers = 0;
  int kernels = 0;
  int other_records = 0;
  int launch_callbacks = 0;
  std::uint64_t first_start = 0;
  std::uint64_t last_end = 0;
};
inline Counts& counts = *new Counts;

inline void check(CUptiResult result) {
  if (result != CUPTI_SUCCESS) throw std::runtime_error("CUPTI's error " + std::to_string(result));
}

inline void give(std::uint8_t** buffer, std::size_t* size, std::size_t* max_records) {
  const std::scoped_lock lock(counts.mutex);
  *size = 4096;
  *max_records = 0;
  *buffer = static_cast<std::uint8_t*>(std::malloc(*size));
  counts.buffers.insert(*buffer);
}

inline void take(CUcontext /*context*/, std::uint32_t /*stream*/, std::uint8_t* buffer,
                 std::size_t /*size*/, std::size_t filled) {
  const std::scoped_lock lock(counts.mutex);
  for (CUpti_Activity* record = nullptr;
       cuptiActivityGetNextRecord(buffer, filled, &record) == CUPTI_SUCCESS;) {
    if (record->kind != CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL &&
        record->kind != CUPTI_ACTIVITY_KIND_KERNEL) {
      ++counts.other_records;
      continue;
    }
    const auto& kernel = *reinterpret_cast<const CUpti_ActivityKernel9*>(record);
    if (counts.kernels++ == 0) counts.first_start = kernel.start;
    counts.last_end = kernel.end;
  }
  if (counts.buffers.erase(buffer) == 0) return void(++counts.foreign_buffers);
  std::free(buffer);
}

inline CUpti_SubscriberHandle subscribe() {
  const auto callback = [](void*, CUpti_CallbackDomain, CUpti_CallbackId, const void* data) {
    const auto& call = *static_cast<const CUpti_CallbackData*>(data);
    const std::scoped_lock lock(counts.mutex);
    if (std::string_view(call.functionName) == "cuLaunchKernel") ++counts.launch_callbacks;
  };
  CUpti_SubscriberHandle subscriber = nullptr;
  check(cuptiSubscribe(&subscriber, callback, nullptr));
  check(cuptiEnableDomain(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API));
  return subscriber;
}

inline void start(CUpti_ActivityKind kind = CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) {
  check(cuptiActivityRegisterCallbacks(give, take));
  check(cuptiActivityEnable(kind));
}

/// Like PyTorch's profiler, it flushes only if a buffer is out.
inline void stop(CUpti_ActivityKind kind = CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) {
  check(cuptiActivityDisable(kind));
  std::unique_lock lock(counts.mutex);
  if (counts.buffers.empty()) return;
  lock.unlock();
  check(cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED));
}

inline void print() {
  const std::scoped_lock lock(counts.mutex);
  std::printf("%d kernels, %d others, %d callbacks, %d foreign buffers, %zu out\n", counts.kernels,
              counts.other_records, counts.launch_callbacks, counts.foreign_buffers,
              counts.buffers.size());
}

}  // namespace client
