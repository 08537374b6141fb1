// Operations across the lanes of a warp, all of which must call them.
#pragma once

namespace lookup {

constexpr int warp_size = 32;
constexpr unsigned whole_warp = 0xFFFFFFFF;

__device__ __forceinline__ int lane() { return threadIdx.x % warp_size; }

/// The sum over this lane and those before it.
__device__ __forceinline__ int running_sum(int own) {
#pragma unroll
  for (int distance = 1; distance < warp_size; distance *= 2) {
    const int before = __shfl_up_sync(whole_warp, own, distance);
    if (lane() >= distance) own += before;
  }
  return own;
}

__device__ __forceinline__ int warp_min(int own) {
#if __CUDA_ARCH__ >= 800
  return __reduce_min_sync(whole_warp, own);
#else
  for (int distance = 1; distance < warp_size; distance *= 2)
    own = min(own, __shfl_xor_sync(whole_warp, own, distance));
  return own;
#endif
}

__device__ __forceinline__ unsigned warp_or(unsigned own) {
#if __CUDA_ARCH__ >= 800
  return __reduce_or_sync(whole_warp, own);
#else
  for (int distance = 1; distance < warp_size; distance *= 2)
    own |= __shfl_xor_sync(whole_warp, own, distance);
  return own;
#endif
}

/// Bit n of the result is this lane's bit in the `row` of lane n.
__device__ __forceinline__ unsigned transpose_bits(unsigned row) {
  unsigned low = 0x0000FFFF;  // the lower half of every block of 2 * size bits
#pragma unroll
  for (int size = warp_size / 2; size > 0; size /= 2, low ^= low << size) {
    const bool is_upper = (lane() & size) != 0;
    const unsigned theirs = __shfl_xor_sync(whole_warp, row, size);
    const unsigned kept = is_upper ? ~low : low;
    row = (row & kept) | (__funnelshift_l(theirs, theirs, is_upper ? -size : size) & ~kept);
  }
  return row;
}

}  // namespace lookup
