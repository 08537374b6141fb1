// The stencils' yardstick: bytes read plus bytes written per second by a copy of 1 GiB within the
// GPU.
#include <cstdio>

#include "miniapps/common/cuda/runtime.hpp"
#include "miniapps/common/timing.hpp"

namespace {

/// Not zeros, which can move faster than real values.
__global__ void scramble(unsigned* words) {
  const unsigned n = blockIdx.x * blockDim.x + threadIdx.x;
  words[n] = (n * 2654435761U ^ n >> 7U) * 2246822519U;
}

}  // namespace

int main() {
  constexpr std::size_t words = std::size_t{1} << 28U;
  constexpr int copies = 200;  // about as long as a stencil's timed run
  const miniapp::cuda::DeviceArray<unsigned> from(words), to(words);
  scramble<<<words / 256, 256>>>(from.data());
  const auto wait = [] { CUDA_CHECK(cudaDeviceSynchronize()); };
  const miniapp::Timing timing = miniapp::time_runs(5, wait, [&] {
    for (int copy = 0; copy < copies; ++copy) {
      CUDA_CHECK(
          cudaMemcpyAsync(to.data(), from.data(), words * sizeof(unsigned), cudaMemcpyDefault));
    }
    wait();
  });
  std::printf("%.0f\n", 2.0 * copies * words * sizeof(unsigned) / timing.median);
}
