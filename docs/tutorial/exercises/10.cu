// A picture is faded into another, and the kernel takes several times as long as its bytes need.
// Ask advice why, and mend the kernel. Keep all 800 launches.
#include <cstdio>

#include "exercise.h"

constexpr unsigned side = 8192;

__global__ void draw(unsigned* picture, unsigned seed) {
  const unsigned at = blockIdx.x * blockDim.x + threadIdx.x;
  picture[at] = at * seed >> 7;
}

__global__ void fade(unsigned* picture, const unsigned* other) {
  const unsigned row = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned column = blockIdx.y * blockDim.y + threadIdx.y;
  picture[row * side + column] += other[row * side + column] / 8;
}

int main() {
  unsigned* picture = nullptr;
  unsigned* other = nullptr;
  cudaMalloc(&picture, side * side * sizeof(unsigned));
  cudaMalloc(&other, side * side * sizeof(unsigned));
  draw<<<side * side / 256, 256>>>(picture, 3);
  draw<<<side * side / 256, 256>>>(other, exercise_input());
  for (int step = 0; step < 800; ++step) {
    fade<<<dim3(side / 32, side / 8), dim3(32, 8)>>>(picture, other);
  }
  unsigned diagonal[side];
  cudaMemcpy2D(diagonal, sizeof(unsigned), picture, (side + 1) * sizeof(unsigned), sizeof(unsigned),
               side, cudaMemcpyDeviceToHost);
  unsigned result = 0;
  for (const unsigned pixel : diagonal) result = 31 * result + pixel;
  std::printf("result %u\n", result);
}
