// Faults in how threads, warps and blocks share the GPU.
#include "cases.cuh"

namespace {

/// Each way through the branch has constants of its own, so the compiler cannot join them.
template <unsigned way, int steps>
__device__ float one_way(float x) {
  float y = x;
#pragma unroll 16
  for (int step = 0; step < steps; ++step) {
    x = fmaf(x, 0.5F + 0.01F * way, 0.25F);  // fault: divergence
    y = fmaf(y, 0.25F + 0.01F * way, x);     // fault: divergence
  }
  return y;
}

template <unsigned ways, int steps>
__device__ float choose(unsigned way, float x) {
  if constexpr (ways > 1) {
    if (way != ways - 1) return choose<ways - 1, steps>(way, x);  // fault: divergence
  }
  return one_way<ways, steps>(x);
}

/// Neighbours in groups of `together` take the same way.
template <unsigned ways, unsigned together, int steps, int other_steps>
__global__ void branch(const float* in, float* out) {
  const unsigned i = thread_index();
  out[i] = work<other_steps>(choose<ways, steps>(i / together % ways, in[i]));
}

template <unsigned ways, unsigned together, int steps, int other_steps = 0>
void run_branch(const Data& data) {
  constexpr unsigned grid = steps < 64 ? blocks : blocks / 16;
  branch<ways, together, steps, other_steps><<<grid, block>>>(data.in, data.out);
}

template <unsigned together>
__global__ void uneven_loops(const float* in, float* out) {
  const unsigned i = thread_index();
  const unsigned length = i / together % 32;
  float x = in[i];
  for (unsigned step = 0; step < length * length * 2; ++step)  // fault: divergence
    x = fmaf(x, 0.5F, 0.25F);                                  // fault: divergence
  out[i] = x;
}

template <unsigned together>
void run_uneven(const Data& data) {
  uneven_loops<together><<<blocks / 16, block>>>(data.in, data.out);
}

template <unsigned shared_bytes, int steps>
__global__ void scale(const float* in, float* out) {
  for (unsigned i = thread_index(); i < count; i += gridDim.x * blockDim.x)
    out[i] = 2 * work<steps>(in[i]);
}

/// Shared memory that nothing uses keeps blocks off the multiprocessors.
template <unsigned threads, unsigned shared_bytes, int steps = 0>
void run_scale(const Data& data) {
  const auto kernel = scale<shared_bytes, steps>;
  static const cudaError_t allowed =
      cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes);
  if (allowed == cudaSuccess)
    kernel<<<count / threads / 16, threads, shared_bytes>>>(data.in, data.out);
}

template <unsigned shared_bytes>
__global__ void chain(const float* in, float* out) {
  float x = in[thread_index()];
#pragma unroll 16
  for (int step = 0; step < 2048; ++step) x = fmaf(x, 0.5F, 0.25F);
  out[thread_index()] = x;
}

template <unsigned shared_bytes>
void run_chain(const Data& data) {
  chain<shared_bytes><<<blocks / 16, 32, shared_bytes>>>(data.in, data.out);
}

/// The block's warps take turns at the long part of each round, or share it.
template <bool is_uneven, int steps>
__global__ void rounds(const float* in, float* out) {
  __shared__ float values[1024];
  float x = in[thread_index()];
  for (unsigned round = 0; round < 32; ++round) {
    const int length = !is_uneven ? steps / 32 : threadIdx.x / 32 == round ? steps : 0;
#pragma unroll 8
    for (int step = 0; step < length; ++step) x = fmaf(x, 0.5F, 0.25F);
    values[threadIdx.x] = x;
    __syncthreads();  // fault: barrier-wait
    x += values[(threadIdx.x + 32) % 1024];
    __syncthreads();  // fault: barrier-wait
  }
  out[thread_index()] = x;
}

template <bool is_uneven, int steps>
void run_rounds(const Data& data) {
  rounds<is_uneven, steps><<<16 * data.multiprocessors, 1024>>>(data.in, data.out);
}

template <bool is_serial>
__global__ void block_sums(const float* in, float* out) {
  __shared__ float values[1024];
  float x = in[thread_index()];
  if constexpr (is_serial) {
    values[threadIdx.x] = x;
    __syncthreads();
    if (threadIdx.x == 0) {
      for (unsigned k = 1; k < 1024; ++k) x += values[k];
      values[0] = x;
    }
  } else {
    for (unsigned lanes = 16; lanes > 0; lanes /= 2) x += __shfl_down_sync(~0U, x, lanes);
    if (threadIdx.x % 32 == 0) values[threadIdx.x / 32] = x;
    __syncthreads();
    if (threadIdx.x < 32) {
      x = values[threadIdx.x];
      for (unsigned lanes = 16; lanes > 0; lanes /= 2) x += __shfl_down_sync(~0U, x, lanes);
      if (threadIdx.x == 0) values[0] = x;
    }
  }
  __syncthreads();  // fault: barrier-wait
  out[thread_index()] = in[thread_index()] - values[0];
}

template <bool is_serial>
void run_block_sums(const Data& data) {
  block_sums<is_serial><<<count / 1024 / 4, 1024>>>(data.in, data.out);
}

/// A block takes a whole multiprocessor. All the blocks together do `items` pieces of work.
template <unsigned waves, bool is_even>
__global__ void long_blocks(const float* in, float* out, unsigned items) {
  float x = in[thread_index()];
  for (unsigned item = blockIdx.x; item < items; item += gridDim.x) x = work<64>(x) * 0.001F;
  out[thread_index()] = x;
}

template <unsigned waves, bool is_even>
void run_waves(const Data& data) {
  constexpr int shared_bytes = 120'000;
  const auto kernel = long_blocks<waves, is_even>;
  cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes);
  kernel<<<waves * data.multiprocessors + (is_even ? 0 : 4), 1024, shared_bytes>>>(
      data.in, data.out, 100'000);
}

}  // namespace

std::vector<Case> scheduling_cases() {
  const std::string divergence = "divergence";
  const std::string occupancy = "low-occupancy";
  const std::string barrier = "barrier-wait";
  const std::string wave = "partial-wave";
  return {
      {"branch-2", divergence, run_branch<2, 1, 512>, run_branch<2, 32, 512>},
      {"branch-8", divergence, run_branch<8, 1, 256>, run_branch<8, 32, 256>},
      {"branch-4-with-work", divergence, run_branch<4, 1, 256, 256>, run_branch<4, 32, 256, 256>},
      {"branch-2-hidden", divergence, run_branch<2, 1, 8>, run_branch<2, 32, 8>},
      {"uneven-loops", divergence, run_uneven<1>, run_uneven<32>},
      {"one-block-fits", occupancy, run_scale<128, 200'000>, run_scale<128, 0>},
      {"four-blocks-fit", occupancy, run_scale<128, 50'000>, run_scale<128, 0>},
      {"few-warps-hidden", occupancy, run_scale<256, 50'000, 256>, run_scale<256, 0, 256>},
      {"few-warps-chain", occupancy, run_chain<48'000>, run_chain<0>},
      {"warps-take-turns", barrier, run_rounds<true, 2048>, run_rounds<false, 2048>},
      {"warps-take-short-turns", barrier, run_rounds<true, 256>, run_rounds<false, 256>},
      {"one-thread-sums", barrier, run_block_sums<true>, run_block_sums<false>},
      {"second-wave", wave, run_waves<1, false>, run_waves<1, true>},
      {"fourth-wave", wave, run_waves<3, false>, run_waves<3, true>},
  };
}
