// The cure for pageable memory. cudaMemcpy moves it through the driver's pinned buffers on one
// thread, which is far slower than the link. Here every thread has two pinned buffers and a stream,
// and fills or empties one buffer while the other is under way.
#pragma once

#include "miniapps/common/cuda/runtime.hpp"

namespace transfer {

class Ring {
 public:
  /// For the current number of OpenMP threads.
  Ring(const miniapp::Device& device, std::size_t buffer_bytes);

  /// Returns once `host` may be changed. The last pieces may still be under way.
  void to_device(void* device, const void* host, std::size_t bytes) const;

  /// Returns once all has arrived.
  void to_host(void* host, const void* device, std::size_t bytes) const;

 private:
  struct Buffer {
    std::byte* memory = nullptr;
    miniapp::cuda::Event is_done{cudaEventDisableTiming};
  };

  struct Worker {
    miniapp::cuda::Stream stream;
    std::array<Buffer, 2> buffers;
  };

  /// Runs `work(worker, take)` on each thread. `take()` gives the offset of a piece that no thread
  /// has had yet.
  template <class Work>
  void on_each_thread(Work work) const;

  miniapp::Device device_;
  std::size_t buffer_bytes_;
  std::vector<Worker> workers_;
  miniapp::cuda::PinnedArray<std::byte> memory_;
};

}  // namespace transfer
