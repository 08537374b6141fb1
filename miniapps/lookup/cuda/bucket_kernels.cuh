// Sampling and sorting for variant 7. Energies are uniform, so buckets of a fixed capacity need no
// counting pass. Samples go into coarse buckets, each of those is split into 64 fine ones, and a
// block sorts each fine one. (One step to the fine buckets is slower: its stores do not coalesce.)
#pragma once

#include <cub/block/block_scan.cuh>

#include "miniapps/lookup/cuda/bucket_store.cuh"
#include "miniapps/lookup/workload.hpp"

namespace lookup {

constexpr int block_threads = 512;
constexpr int scatter_items = 8;
constexpr int scatter_size = block_threads * scatter_items;
constexpr int blocks_per_multiprocessor = 3;
using BlockScan = cub::BlockScan<int, block_threads, cub::BLOCK_SCAN_WARP_SCANS>;

/// One thread's part of what a block scatters.
struct ScatterItems {
  static constexpr int none = -1;
  double energy[scatter_items];
  int target[scatter_items];  ///< below max_coarse_buckets, or `none`
};

/// Appends a block's items to the buckets `first_bucket + target`. They are grouped in shared
/// memory first, so that there is one atomic for each bucket, and the stores coalesce.
template <int capacity>
__device__ __forceinline__ void scatter(const ScatterItems& items, int first_bucket,
                                        const BucketStore<capacity>& store) {
  __shared__ typename BlockScan::TempStorage scan_memory;
  __shared__ int starts[max_coarse_buckets];
  __shared__ int shifts[max_coarse_buckets];  // from a place in `grouped` to one in the bucket
  __shared__ double grouped[scatter_size];
  __shared__ std::uint8_t targets[scatter_size];
  const int own = threadIdx.x;
  const bool owns_bucket = own < max_coarse_buckets;

  if (owns_bucket) starts[own] = 0;
  __syncthreads();
  int rank[scatter_items];
#pragma unroll
  for (int i = 0; i < scatter_items; ++i) {
    if (items.target[i] != items.none) rank[i] = atomicAdd(&starts[items.target[i]], 1);
  }
  __syncthreads();

  const int count = owns_bucket ? starts[own] : 0;
  const int reserved = count > 0 ? atomicAdd(&store.sizes[first_bucket + own], count) : 0;
  int start = 0;
  int total = 0;
  BlockScan(scan_memory).ExclusiveSum(count, start, total);
  if (owns_bucket) starts[own] = start;
  __syncthreads();
#pragma unroll
  for (int i = 0; i < scatter_items; ++i) {
    if (items.target[i] == items.none) continue;
    const int at = starts[items.target[i]] + rank[i];
    grouped[at] = items.energy[i];
    targets[at] = static_cast<std::uint8_t>(items.target[i]);
  }
  if (owns_bucket) shifts[own] = reserved - start;
  if (reserved + count > capacity) *store.overflowed = true;
  __syncthreads();

#pragma unroll
  for (int i = 0; i < scatter_items; ++i) {
    const int at = i * block_threads + own;
    if (at >= total) break;
    const int position = at + shifts[targets[at]];
    if (position < capacity) store.energies_of(first_bucket + targets[at])[position] = grouped[at];
  }
}

/// The grid strides through the batch; `next_round` skips the draws of all its threads.
__global__ void __launch_bounds__(block_threads, blocks_per_multiprocessor)
    sample_into_buckets(Batch batch, Jump next_round, Buckets layout, CoarseStore coarse) {
  // Threads index this by material, which constant memory would serve one at a time.
  __shared__ alignas(Buckets) char memory[sizeof(Buckets)];
  Buckets& buckets = *reinterpret_cast<Buckets*>(memory);
  if (threadIdx.x == 0) buckets = layout;
  __syncthreads();

  const int size = static_cast<int>(batch.size);
  const int offset = threadIdx.x * scatter_items;
  int round_start = blockIdx.x * scatter_size;
  Random stream = event_stream(batch.first + round_start + offset);
  for (; round_start < size; round_start += gridDim.x * scatter_size, stream.advance(next_round)) {
    ScatterItems items;
    Random random = stream;
#pragma unroll
    for (int i = 0; i < scatter_items; ++i) {
      const Sample sample = draw_sample(random);
      items.energy[i] = sample.energy;
      items.target[i] = round_start + offset + i < size ? buckets.of(sample) : items.none;
    }
    scatter(items, 0, coarse);
  }
}

/// Block (x, y) takes part x of coarse bucket y.
__global__ void __launch_bounds__(block_threads, blocks_per_multiprocessor)
    split_buckets(const __grid_constant__ Buckets buckets, CoarseStore coarse, FineStore fine) {
  // Not size_of(): this kernel may set the overflow flag, and its blocks must not divide over it.
  const int size = min(coarse.sizes[blockIdx.y], coarse_capacity);
  const int first = blockIdx.x * scatter_size;
  if (first >= size) return;
  const Buckets::Ruler ruler = buckets.ruler(blockIdx.y, fine_per_coarse);
  ScatterItems items;
#pragma unroll
  for (int i = 0; i < scatter_items; ++i) {
    const int at = first + i * block_threads + threadIdx.x;
    items.energy[i] = coarse.energies_of(blockIdx.y)[min(at, size - 1)];
    items.target[i] = at < size ? ruler.bin(items.energy[i]) : items.none;
  }
  scatter(items, blockIdx.y * fine_per_coarse, fine);
}

/// A block sorts one fine bucket in place: by counting into bins of about two energies, and then by
/// ranking each energy among those of its bin.
__global__ void __launch_bounds__(block_threads, blocks_per_multiprocessor)
    sort_buckets(const __grid_constant__ Buckets buckets, FineStore store) {
  constexpr int per_thread = fine_capacity / block_threads;
  constexpr int bins_per_thread = 4;
  constexpr int bins = bins_per_thread * block_threads;
  static_assert(fine_capacity % block_threads == 0);
  __shared__ typename BlockScan::TempStorage scan_memory;
  __shared__ int starts[bins + 1];
  __shared__ double binned[fine_capacity];

  const int size = store.size_of(blockIdx.x);
  double* energies = store.energies_of(blockIdx.x);
  const Buckets::Ruler ruler = buckets.ruler(blockIdx.x / fine_per_coarse, fine_per_coarse)
                                   .within(blockIdx.x % fine_per_coarse, bins);

  double own[per_thread];
  int rank[per_thread];
#pragma unroll
  for (int i = 0; i < per_thread; ++i) {
    const int at = i * block_threads + threadIdx.x;
    own[i] = at < size ? energies[at] : -1;
  }
  for (int bin = threadIdx.x; bin < bins; bin += block_threads) starts[bin] = 0;
  __syncthreads();
#pragma unroll
  for (int i = 0; i < per_thread; ++i) {
    if (own[i] >= 0) rank[i] = atomicAdd(&starts[ruler.bin(own[i])], 1);
  }
  __syncthreads();

  int counts[bins_per_thread];
  for (int i = 0; i < bins_per_thread; ++i) counts[i] = starts[threadIdx.x * bins_per_thread + i];
  BlockScan(scan_memory).ExclusiveSum(counts, counts);
  for (int i = 0; i < bins_per_thread; ++i) starts[threadIdx.x * bins_per_thread + i] = counts[i];
  if (threadIdx.x == 0) starts[bins] = size;
  __syncthreads();
#pragma unroll
  for (int i = 0; i < per_thread; ++i) {
    if (own[i] >= 0) binned[starts[ruler.bin(own[i])] + rank[i]] = own[i];
  }
  __syncthreads();

  for (int at = threadIdx.x; at < size; at += block_threads) {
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

}  // namespace lookup
