// The lookups of variant 7. A warp takes a tile of neighbours in energy, which span only a few
// intervals of each nuclide. Its lanes first turn those intervals into segments in shared memory, up
// to 32 nuclides at once; then each lane takes its own lookups through the nuclides, with their sums
// in registers. What remains for a lookup and a nuclide is eleven fp64 instructions.
#pragma once

#include "miniapps/xsbench/cuda/bucket_kernels.cuh"

namespace xsbench {

constexpr int warp_size = 32;
constexpr unsigned whole_warp = 0xFFFFFFFF;
constexpr int lookups_per_lane = 8;
constexpr int tile_size = warp_size * lookups_per_lane;
constexpr int tiles_per_bucket = bucket_capacity / tile_size;
constexpr int staged_capacity = 128;
constexpr int tiles_per_multiprocessor = 12;
static_assert(bucket_capacity % tile_size == 0);

/// One lane's lookups, by rising energy.
struct LaneLookups {
  double energy[lookups_per_lane];
  Channels sum[lookups_per_lane];

  /// From a nuclide's segments, the last of which reaches above all the energies.
  __device__ __forceinline__ void add(const Segment* next) {
    while (next->limit <= energy[0]) ++next;
    Segment segment = *next;
#pragma unroll
    for (int i = 0; i < lookups_per_lane; ++i) {
      double offset = energy[i] - segment.limit;
      if (i > 0 && __double2hiint(offset) >= 0) {  // the sign bit, tested off the fp64 units
        do ++next;
        while (next->limit <= energy[i]);
        segment = *next;
        offset = energy[i] - segment.limit;
      }
#pragma unroll
      for (int c = 0; c < channel_count; ++c) sum[i][c] += fma(segment.slope[c], offset, segment.value[c]);
    }
  }

  /// For lookups so sparse that they share nothing.
  __device__ __forceinline__ void add_unstaged(const DataView& data, int entry) {
    const int nuclide = data.list_nuclides[entry];
#pragma unroll
    for (int i = 0; i < lookups_per_lane; ++i) {
      const int interval = IntervalFinder<Grid::hash>(data, energy[i])(nuclide);
      add_nuclide(data.points_of(nuclide) + interval, data.concentrations[entry], energy[i], sum[i]);
    }
  }
};

/// The intervals of one lane's nuclide that the tile can touch, and their place among the staged.
struct Span {
  int nuclide = 0;
  int first_interval = 0;
  int staged_begin = 0;
  int staged_end = 0;
};

/// Lane n takes list entry `first + n`. The rows of the hash grid bound the tile's energies.
__device__ __forceinline__ Span find_spans(const DataView& data, int first, int end,
                                           const int* low_row, const int* high_row) {
  const int lane = threadIdx.x;
  Span span;
  int count = staged_capacity + 1;  // so that a lane past the list never fits
  if (first + lane < end) {
    span.nuclide = data.list_nuclides[first + lane];
    span.first_interval = low_row[span.nuclide];
    count = min(count, high_row[span.nuclide] - span.first_interval + 1);
  }
  span.staged_end = count;
#pragma unroll
  for (int distance = 1; distance < warp_size; distance *= 2) {
    const int before = __shfl_up_sync(whole_warp, span.staged_end, distance);
    if (lane >= distance) span.staged_end += before;
  }
  span.staged_begin = span.staged_end - count;
  return span;
}

/// Makes the first `total` segments of the spans, a lane for each.
__device__ __forceinline__ void stage(const DataView& data, int first, const Span& span, int total,
                                      Segment* staged) {
  for (int base = 0; base < total; base += warp_size) {
    const int slot = base + threadIdx.x;
    int owner = 0;
#pragma unroll
    for (int step = warp_size / 2; step > 0; step /= 2) {
      if (__shfl_sync(whole_warp, span.staged_begin, owner + step) <= slot) owner += step;
    }
    const int nuclide = __shfl_sync(whole_warp, span.nuclide, owner);
    const int interval = slot + __shfl_sync(whole_warp, span.first_interval - span.staged_begin, owner);
    if (slot < total) staged[slot] = make_segment(data, nuclide, interval, data.concentrations[first + owner]);
  }
}

__global__ void __launch_bounds__(warp_size, tiles_per_multiprocessor)
    look_up_tiles(const __grid_constant__ BucketStore store, DataView data, Probe probe,
                  unsigned long long* score) {
  __shared__ Segment staged[staged_capacity];
  const int bucket = blockIdx.x / tiles_per_bucket;
  const int tile_start = blockIdx.x % tiles_per_bucket * tile_size;
  const int size = store.size_of(bucket);
  if (tile_start >= size) return;

  // Past the end of the bucket a lane repeats the last lookup, and does not score it.
  const int own_start = tile_start + threadIdx.x * lookups_per_lane;
  LaneLookups own{};
#pragma unroll
  for (int i = 0; i < lookups_per_lane; ++i) own.energy[i] = store.energies_of(bucket)[min(own_start + i, size - 1)];
  const double lowest = __shfl_sync(whole_warp, own.energy[0], 0);
  const double highest = __shfl_sync(whole_warp, own.energy[lookups_per_lane - 1], warp_size - 1);
  const int* low_row = data.index_row(bin_of(lowest, data.bins));
  const int* high_row = data.index_row(bin_of(highest, data.bins) + 1);

  const int material = store.buckets.material_of(bucket);
  int entry = material * data.max_list;
  const int end = entry + data.list_sizes[material];
  while (entry < end) {
    const Span span = find_spans(data, entry, end, low_row, high_row);
    const int fitting = __popc(__ballot_sync(whole_warp, span.staged_end <= staged_capacity));
    if (fitting == 0) {
      own.add_unstaged(data, entry++);
      continue;
    }
    stage(data, entry, span, __shfl_sync(whole_warp, span.staged_end, fitting - 1), staged);
    __syncwarp();
    for (int n = 0; n < fitting; ++n) own.add(staged + __shfl_sync(whole_warp, span.staged_begin, n));
    __syncwarp();
    entry += fitting;
  }

  unsigned total = 0;
#pragma unroll
  for (int i = 0; i < lookups_per_lane; ++i) {
    if (own_start + i >= size) continue;
    probe.observe({own.energy[i], material}, own.sum[i]);
    total += score_of(own.sum[i]);
  }
  for (int distance = warp_size / 2; distance > 0; distance /= 2) {
    total += __shfl_down_sync(whole_warp, total, distance);
  }
  if (threadIdx.x == 0) atomicAdd(score, total);
}

}  // namespace xsbench
