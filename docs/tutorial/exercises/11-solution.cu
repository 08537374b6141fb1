// The rates are copied once, nothing is allocated in the loop, accesses are coalesced, and each
// block counts in shared memory first.
#include <cstdio>
#include <vector>

#include "exercise.h"

constexpr unsigned rows = 8192;
constexpr unsigned columns = 4096;
constexpr unsigned cells = rows * columns;
constexpr unsigned bins = 16;
constexpr std::size_t bytes = cells * sizeof(unsigned);

__global__ void react(const unsigned* state, const unsigned* rates, unsigned* next) {
  const unsigned column = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned row = blockIdx.y * blockDim.y + threadIdx.y;
  const unsigned at = row * columns + column;
  next[at] = state[at] * 1664525 + rates[at / 2];
}

__global__ void keep_and_count(const unsigned* next, unsigned* state, unsigned* counts) {
  __shared__ unsigned own[bins];
  if (threadIdx.x < bins) own[threadIdx.x] = 0;
  __syncthreads();
  for (unsigned at = blockIdx.x * blockDim.x + threadIdx.x; at < cells;
       at += gridDim.x * blockDim.x) {
    const unsigned value = state[at] = next[at];
    atomicAdd(&own[value >> 28], 1);
  }
  __syncthreads();
  if (threadIdx.x < bins) atomicAdd(&counts[threadIdx.x], own[threadIdx.x]);
}

void take_step(const unsigned* device_rates, unsigned* next, unsigned* state, unsigned* counts) {
  react<<<dim3(columns / 32, rows / 8), dim3(32, 8)>>>(state, device_rates, next);
  keep_and_count<<<4096, 256>>>(next, state, counts);
}

int main() {
  const unsigned seed = 2 * exercise_input() + 1;
  std::vector<unsigned> rates(cells / 2);
  for (unsigned at = 0; at < rates.size(); ++at) rates[at] = at * 2654435761U * seed;
  unsigned* state = nullptr;
  unsigned* counts = nullptr;
  cudaMalloc(&state, bytes);
  cudaMalloc(&counts, bins * sizeof(unsigned));
  cudaMemset(state, 0, bytes);
  cudaMemset(counts, 0, bins * sizeof(unsigned));
  unsigned* device_rates = nullptr;
  unsigned* next = nullptr;
  cudaMalloc(&device_rates, bytes / 2);
  cudaMalloc(&next, bytes);
  cudaMemcpy(device_rates, rates.data(), bytes / 2, cudaMemcpyHostToDevice);
  for (int step = 0; step < 400; ++step) take_step(device_rates, next, state, counts);
  unsigned histogram[bins];
  cudaMemcpy(histogram, counts, sizeof histogram, cudaMemcpyDeviceToHost);
  unsigned result = 0;
  for (const unsigned count : histogram) result = 31 * result + count;
  std::printf("result %u\n", result);
}
