// Each chunk is copied and then worked on. Make the copies pinned and asynchronous, and let one
// chunk travel while the one before it is worked on.
#include <sonde/sonde.hpp>

#include <cstdio>
#include <cstdlib>

#include "exercise.h"

constexpr std::size_t chunks = 16;
constexpr std::size_t size = 1 << 22;  // of a chunk
constexpr std::size_t bytes = size * sizeof(unsigned);

__device__ unsigned long long total;

__global__ void work_on(const unsigned* chunk) {
  const unsigned first = chunk[blockIdx.x * blockDim.x + threadIdx.x];
  unsigned value = first;
  for (int round = 0; round < 1024; ++round) value = value * value + first;
  if (value % 1021 == 0) atomicAdd(&total, 1);
}

int main() {
  SONDE_SCOPE("main");
  auto* host = static_cast<unsigned*>(std::malloc(chunks * bytes));
  const unsigned seed = exercise_input();
  for (unsigned at = 0; at < chunks * size; ++at) host[at] = at * (2 * seed + 1);
  unsigned* device = nullptr;
  cudaMalloc(&device, chunks * bytes);

  SONDE_SCOPE("solve");
  for (std::size_t chunk = 0; chunk < chunks; ++chunk) {
    const std::size_t at = chunk * size;
    cudaMemcpy(device + at, host + at, bytes, cudaMemcpyHostToDevice);
    work_on<<<size / 256, 256>>>(device + at);
  }
  cudaDeviceSynchronize();
  unsigned long long result = 0;
  cudaMemcpyFromSymbol(&result, total, sizeof result);
  std::printf("result %llu\n", result);
}
