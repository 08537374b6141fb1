// What the programs with planted waits on a GPU share.
#pragma once

#include <array>
#include <vector>

#include "tests/programs/waits.hpp"

constexpr std::size_t mega = 1'000'000;
constexpr cudaMemcpyKind up = cudaMemcpyHostToDevice;
constexpr cudaMemcpyKind down = cudaMemcpyDeviceToHost;

inline __device__ unsigned long long gpu_ns() {
  unsigned long long now = 0;
  asm volatile("mov.u64 %0, %globaltimer;" : "=l"(now));
  return now;
}

/// Stands for work of a known length. It leaves room for other kernels beside it.
static __global__ void relax(double ms) {
  for (const double end = static_cast<double>(gpu_ns() % (1ULL << 52U)) + 1e6 * ms;
       static_cast<double>(gpu_ns() % (1ULL << 52U)) < end;)
    continue;
}

struct Gpu {
  static constexpr std::size_t bytes = 600 * mega;
  static constexpr std::size_t host_bytes = 32 * mega;

  Gpu() {
    cudaFree(nullptr);
    cudaMalloc(&device, bytes);
    cudaMemset(device, 0, bytes);
    cudaMallocHost(&pinned, host_bytes);
    for (cudaStream_t& stream : streams) cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    for (cudaEvent_t& event : events) cudaEventCreateWithFlags(&event, cudaEventDisableTiming);
    relax<<<1, 1>>>(0);
    cudaDeviceSynchronize();
  }

  std::vector<char> pageable = std::vector<char>(host_bytes, 1);
  char* pinned = nullptr;
  char* device = nullptr;
  std::array<cudaStream_t, 3> streams{};
  std::array<cudaEvent_t, 2> events{};
};

inline Gpu& gpu() {
  static Gpu one;
  return one;
}

[[gnu::always_inline]] inline void launch(double ms, cudaStream_t stream = nullptr) {
  relax<<<528, 32, 0, stream>>>(ms * scale);
}

[[gnu::noinline]] inline void prepare_input(double ms) {
  const auto end = std::chrono::steady_clock::now() + scaled(ms);
  while (std::chrono::steady_clock::now() < end) continue;
}

inline int check_gpu() {
  const cudaError_t error = cudaDeviceSynchronize();
  if (error != cudaSuccess) std::fprintf(stderr, "CUDA: %s\n", cudaGetErrorString(error));
  return error == cudaSuccess ? 0 : 1;
}
