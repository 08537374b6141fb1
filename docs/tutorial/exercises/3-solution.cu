// The launches queue up, and the one copy waits for them.
#include <sonde/sonde.hpp>

#include <cstdio>
#include <vector>

#include "exercise.h"

constexpr int size = 1 << 20;

__global__ void advance(int* field, int speed) {
  field[blockIdx.x * blockDim.x + threadIdx.x] += speed + threadIdx.x;
}

int main() {
  SONDE_SCOPE("main");
  std::vector<int> host(size);
  int* field = nullptr;
  cudaMalloc(&field, size * sizeof(int));
  cudaMemset(field, 0, size * sizeof(int));

  SONDE_SCOPE("solve");
  for (int step = 0; step < 200; ++step) {
    advance<<<size / 256, 256>>>(field, exercise_input());
  }
  cudaMemcpy(host.data(), field, size * sizeof(int), cudaMemcpyDeviceToHost);
  std::printf("result %d\n", host.back());
}
