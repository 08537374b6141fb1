// One launch, in which each sample finds its own material.
#include <sonde/sonde.hpp>

#include <cstdio>

#include "exercise.h"

constexpr unsigned samples = 1 << 24;
constexpr unsigned materials = 12;

__device__ unsigned long long score;

__device__ unsigned material_of(unsigned sample) { return (sample * 2654435761U >> 8) % materials; }

__global__ void look_up(unsigned seed) {
  const unsigned sample = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned material = material_of(sample);
  unsigned sum = sample + seed;
  for (unsigned nuclide = 0; nuclide < 20 + material; ++nuclide) sum = sum * sum + sample + nuclide;
  if (sum % 1021 == 0) atomicAdd(&score, 1 + material);
}

int main() {
  SONDE_SCOPE("main");
  cudaFree(nullptr);
  SONDE_SCOPE("solve");
  look_up<<<samples / 256, 256>>>(exercise_input());
  unsigned long long result = 0;
  cudaMemcpyFromSymbol(&result, score, sizeof result);
  std::printf("result %llu\n", result);
}
