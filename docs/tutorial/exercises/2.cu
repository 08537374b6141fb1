// `solve` should pay neither for the CUDA context nor for 100 allocations.
#include <sonde/sonde.hpp>

#include <cstdio>

#include "exercise.h"

constexpr int size = 1 << 24;

__device__ unsigned long long total;

__global__ void fill(int* scratch, int step) {
  scratch[blockIdx.x * blockDim.x + threadIdx.x] = step;
}

__global__ void add_last(const int* scratch) { total += scratch[size - 1]; }

int main() {
  SONDE_SCOPE("main");
  int* scratch = nullptr;
  {
    SONDE_SCOPE("solve");
    for (int step = 0; step < 100; ++step) {
      cudaMalloc(&scratch, size * sizeof(int));
      fill<<<size / 256, 256>>>(scratch, step * exercise_input());
      add_last<<<1, 1>>>(scratch);
      cudaFree(scratch);
    }
    cudaDeviceSynchronize();
  }
  unsigned long long result = 0;
  cudaMemcpyFromSymbol(&result, total, sizeof result);
  std::printf("result %llu\n", result);
}
