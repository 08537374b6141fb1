#include "miniapps/transfer/cuda/ring.hpp"

#include <omp.h>
#ifdef __x86_64__
#include <emmintrin.h>
#endif

#include <atomic>
#include <cstdint>
#include <cstring>
#include <utility>

namespace transfer {
namespace {

/// Stores that go past the cache save reading the lines that they replace. memcpy() uses them only
/// for copies far larger than a buffer. Filling a buffer is faster without them.
void copy_past_cache(std::byte* to, const std::byte* from, std::size_t bytes) {
  std::size_t done = 0;
#ifdef __x86_64__
  constexpr std::size_t width = sizeof(__m128i);
  if (reinterpret_cast<std::uintptr_t>(to) % width == 0) {
    for (; done + width <= bytes; done += width) {
      _mm_stream_si128(reinterpret_cast<__m128i*>(to + done),
                       _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + done)));
    }
    _mm_sfence();
  }
#endif
  std::memcpy(to + done, from + done, bytes - done);
}

}  // namespace

Ring::Ring(const miniapp::Device& device, std::size_t buffer_bytes)
    : device_(device),
      buffer_bytes_(buffer_bytes),
      workers_(omp_get_max_threads()),
      memory_(2 * workers_.size() * buffer_bytes) {
  std::byte* next = memory_.data();
  for (Worker& worker : workers_) {
    for (Buffer& buffer : worker.buffers) buffer.memory = std::exchange(next, next + buffer_bytes);
  }
}

template <class Work>
void Ring::on_each_thread(Work work) const {
  std::atomic<std::size_t> next = 0;
  std::exception_ptr failure;
#pragma omp parallel num_threads(static_cast <int>(workers_.size()))
  try {
    miniapp::cuda::use(device_);
    work(workers_[omp_get_thread_num()], [&] { return next.fetch_add(buffer_bytes_); });
  } catch (...) {
#pragma omp critical
    failure = std::current_exception();
  }
  if (failure) std::rethrow_exception(failure);
}

void Ring::to_device(void* device, const void* host, std::size_t bytes) const {
  on_each_thread([&](const Worker& worker, auto take) {
    for (std::size_t at = take(), turn = 0; at < bytes; at = take(), ++turn) {
      const Buffer& buffer = worker.buffers[turn % 2];
      const std::size_t size = std::min(buffer_bytes_, bytes - at);
      buffer.is_done.wait();
      std::memcpy(buffer.memory, static_cast<const std::byte*>(host) + at, size);
      CUDA_CHECK(cudaMemcpyAsync(static_cast<std::byte*>(device) + at, buffer.memory, size,
                                 cudaMemcpyHostToDevice, worker.stream));
      buffer.is_done.record(worker.stream);
    }
  });
}

void Ring::to_host(void* host, const void* device, std::size_t bytes) const {
  on_each_thread([&](const Worker& worker, auto take) {
    const auto fetch = [&](const Buffer& buffer) {
      const std::size_t at = take();
      if (at >= bytes) return at;
      CUDA_CHECK(cudaMemcpyAsync(buffer.memory, static_cast<const std::byte*>(device) + at,
                                 std::min(buffer_bytes_, bytes - at), cudaMemcpyDeviceToHost,
                                 worker.stream));
      buffer.is_done.record(worker.stream);
      return at;
    };
    for (std::size_t at = fetch(worker.buffers[0]), turn = 0; at < bytes; ++turn) {
      const std::size_t next = fetch(worker.buffers[(turn + 1) % 2]);
      const Buffer& buffer = worker.buffers[turn % 2];
      buffer.is_done.wait();
      copy_past_cache(static_cast<std::byte*>(host) + at, buffer.memory,
                      std::min(buffer_bytes_, bytes - at));
      at = next;
    }
  });
}

}  // namespace transfer
