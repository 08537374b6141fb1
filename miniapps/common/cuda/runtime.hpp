// Checked CUDA calls, and owners of memory, streams and events.
#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "miniapps/common/device.hpp"

/// Throws MissingResource, with the place and the expression, unless the call succeeds.
#define CUDA_CHECK(call) ::miniapp::cuda::check((call), #call, __FILE__, __LINE__)

namespace miniapp::cuda {

void check(cudaError_t result, const char* expression, const char* file, int line);

/// Makes the device current on this thread.
void use(const Device& device);

/// Throws MissingResource, with the bytes wanted and free, if there is no room.
void* allocate(std::size_t bytes);

/// The blocks of `block` threads that `items` need.
constexpr unsigned blocks_for(std::uint64_t items, unsigned block) {
  return static_cast<unsigned>((items + block - 1) / block);
}

/// Loads a kernel's code now, which CUDA would otherwise do inside its first launch.
template <class Kernel>
void preload(Kernel* kernel) {
  cudaFuncAttributes attributes{};
  CUDA_CHECK(cudaFuncGetAttributes(&attributes, reinterpret_cast<const void*>(kernel)));
}

template <class T>
class DeviceArray {
 public:
  DeviceArray() = default;
  explicit DeviceArray(std::size_t size)
      : data_(size > 0 ? static_cast<T*>(allocate(size * sizeof(T))) : nullptr), size_(size) {}

  explicit DeviceArray(std::span<const T> host) : DeviceArray(host.size()) {
    if (size_ > 0)
      CUDA_CHECK(cudaMemcpy(data(), host.data(), host.size_bytes(), cudaMemcpyHostToDevice));
  }

  [[nodiscard]] T* data() const { return data_.get(); }
  [[nodiscard]] std::size_t size() const { return size_; }

  /// Does not wait.
  void set_to_zero() const { CUDA_CHECK(cudaMemsetAsync(data(), 0, size_ * sizeof(T))); }

  /// Waits for the default stream.
  [[nodiscard]] std::vector<T> to_host() const {
    std::vector<T> host(size_);
    CUDA_CHECK(cudaMemcpy(host.data(), data(), size_ * sizeof(T), cudaMemcpyDeviceToHost));
    return host;
  }

 private:
  struct Free {
    void operator()(T* data) const { cudaFree(data); }
  };

  std::unique_ptr<T, Free> data_;
  std::size_t size_ = 0;
};

/// Page-locked host memory, which copies can reach without waiting.
template <class T>
class PinnedArray {
 public:
  PinnedArray() = default;
  explicit PinnedArray(std::size_t size) {
    void* memory = nullptr;
    if (size > 0) CUDA_CHECK(cudaMallocHost(&memory, size * sizeof(T)));
    data_.reset(static_cast<T*>(memory));
  }

  [[nodiscard]] T* data() const { return data_.get(); }

 private:
  struct Free {
    void operator()(T* data) const { cudaFreeHost(data); }
  };

  std::unique_ptr<T, Free> data_;
};

/// A stream that does not wait for the default one.
class Stream {
 public:
  /// The blocks of an urgent stream start ahead of others that are waiting.
  explicit Stream(bool is_urgent);
  Stream() : Stream(false) {}
  operator cudaStream_t() const { return stream_.get(); }
  void wait() const { CUDA_CHECK(cudaStreamSynchronize(*this)); }

 private:
  std::unique_ptr<CUstream_st, cudaError_t (*)(cudaStream_t)> stream_{nullptr, cudaStreamDestroy};
};

class Event {
 public:
  explicit Event(unsigned flags = cudaEventDisableTiming);
  operator cudaEvent_t() const { return event_.get(); }
  void record(cudaStream_t stream) const { CUDA_CHECK(cudaEventRecord(*this, stream)); }
  void wait() const { CUDA_CHECK(cudaEventSynchronize(*this)); }

  /// What is queued on `later` from now on starts after what has been queued on `earlier`.
  void order(cudaStream_t earlier, cudaStream_t later) const {
    record(earlier);
    CUDA_CHECK(cudaStreamWaitEvent(later, *this));
  }

 private:
  std::unique_ptr<CUevent_st, cudaError_t (*)(cudaEvent_t)> event_{nullptr, cudaEventDestroy};
};

// Of the current device.
int attribute(cudaDeviceAttr which);
std::uint64_t free_bytes();

}  // namespace miniapp::cuda
