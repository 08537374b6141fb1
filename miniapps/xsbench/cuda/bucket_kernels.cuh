// Sampling and sorting for variant 7. Energies are uniform, so their buckets need no counting pass
// and no radix sort: each energy crosses device memory four times, lookups included.
#pragma once

#include <cub/block/block_scan.cuh>

#include "miniapps/xsbench/tuned.hpp"

namespace xsbench {

constexpr int bucket_capacity = 4608;

/// The samples of a batch on the device.
struct BucketStore {
  Buckets buckets;
  unsigned* sizes;   ///< [bucket]
  double* energies;  ///< [bucket][bucket_capacity]
  bool* overflowed;  ///< a sample found its bucket full, and the whole batch is void

  __device__ int size_of(int bucket) const { return *overflowed ? 0 : sizes[bucket]; }
  __device__ double* energies_of(int bucket) const {
    return energies + std::size_t{bucket_capacity} * bucket;
  }
};

constexpr int sampling_threads = 1024;
constexpr int samples_per_thread = 16;
constexpr int samples_per_block = sampling_threads * samples_per_thread;

/// In each round a block counts its samples by bucket, reserves that much of every bucket with one
/// coalesced pass of atomics, and draws the samples again to store them.
/// Needs a word of shared memory for each bucket. `next_round` skips the draws of the whole grid.
__global__ void __launch_bounds__(sampling_threads, 2)
    sample_into_buckets(Batch batch, Jump next_round, const __grid_constant__ BucketStore store) {
  extern __shared__ unsigned cursors[];
  // Threads index this by material, which constant memory would serve one at a time.
  __shared__ alignas(Buckets) char bucket_memory[sizeof(Buckets)];
  Buckets& buckets = *reinterpret_cast<Buckets*>(bucket_memory);
  if (threadIdx.x == 0) buckets = store.buckets;
  const int bucket_count = store.buckets.count();
  const int size = static_cast<int>(batch.size);
  const int offset = threadIdx.x * samples_per_thread;

  int round_start = blockIdx.x * samples_per_block;
  Random stream = event_stream(batch.first + round_start + offset);
  for (; round_start < size; round_start += gridDim.x * samples_per_block) {
    const int own = min(samples_per_thread, size - round_start - offset);
    for (int b = threadIdx.x; b < bucket_count; b += sampling_threads) cursors[b] = 0;
    __syncthreads();

    Random random = stream;
    for (int i = 0; i < own; ++i) atomicAdd(&cursors[buckets.of(draw_sample(random))], 1);
    __syncthreads();

    for (int b = threadIdx.x; b < bucket_count; b += sampling_threads) {
      cursors[b] = atomicAdd(&store.sizes[b], cursors[b]);
    }
    __syncthreads();

    random = stream;
    for (int i = 0; i < own; ++i) {
      const Sample sample = draw_sample(random);
      const int bucket = buckets.of(sample);
      const unsigned position = atomicAdd(&cursors[bucket], 1);
      if (position < bucket_capacity) {
        store.energies_of(bucket)[position] = sample.energy;
      } else {
        *store.overflowed = true;
      }
    }
    __syncthreads();
    stream.advance(next_round);
  }
}

constexpr int sorting_threads = 512;

/// A block sorts one bucket in place: by counting into bins of about two energies, and then by
/// ranking each energy among those of its bin.
__global__ void __launch_bounds__(sorting_threads) sort_buckets(const __grid_constant__ BucketStore store) {
  constexpr int per_thread = bucket_capacity / sorting_threads;
  constexpr int bins_per_thread = 4;
  constexpr int bins = bins_per_thread * sorting_threads;
  static_assert(bucket_capacity % sorting_threads == 0);
  using Scan = cub::BlockScan<int, sorting_threads, cub::BLOCK_SCAN_WARP_SCANS>;
  __shared__ typename Scan::TempStorage scan_memory;
  __shared__ int starts[bins + 1];
  __shared__ double binned[bucket_capacity];

  const int size = store.size_of(blockIdx.x);
  double* energies = store.energies_of(blockIdx.x);
  const Buckets::Ruler ruler = store.buckets.ruler(blockIdx.x, bins);

  double own[per_thread];
  int rank[per_thread];
#pragma unroll
  for (int i = 0; i < per_thread; ++i) {
    const int at = i * sorting_threads + threadIdx.x;
    own[i] = at < size ? energies[at] : -1;
  }
  for (int bin = threadIdx.x; bin < bins; bin += sorting_threads) starts[bin] = 0;
  __syncthreads();
#pragma unroll
  for (int i = 0; i < per_thread; ++i) {
    if (own[i] >= 0) rank[i] = atomicAdd(&starts[ruler.bin(own[i])], 1);
  }
  __syncthreads();

  int counts[bins_per_thread];
  for (int i = 0; i < bins_per_thread; ++i) counts[i] = starts[threadIdx.x * bins_per_thread + i];
  Scan(scan_memory).ExclusiveSum(counts, counts);
  for (int i = 0; i < bins_per_thread; ++i) starts[threadIdx.x * bins_per_thread + i] = counts[i];
  if (threadIdx.x == 0) starts[bins] = size;
  __syncthreads();
#pragma unroll
  for (int i = 0; i < per_thread; ++i) {
    if (own[i] >= 0) binned[starts[ruler.bin(own[i])] + rank[i]] = own[i];
  }
  __syncthreads();

  for (int at = threadIdx.x; at < size; at += sorting_threads) {
    const double energy = binned[at];
    const int bin = ruler.bin(energy);
    const int end = starts[bin + 1];
    int position = starts[bin];
#pragma unroll 1
    for (int other = starts[bin]; other < end; ++other) {
      position += binned[other] < energy || (binned[other] == energy && other < at) ? 1 : 0;
    }
    energies[position] = energy;
  }
}

}  // namespace xsbench
