// The lookups of variant 7. A warp takes a tile of neighbours in energy, which span only a few
// intervals of each nuclide. Its lanes turn those intervals into segments in shared memory, for
// many nuclides at once. Each lane then takes its own lookups through the nuclides, with their sums
// in registers: eleven fp64 instructions for a lookup and a nuclide.
#pragma once

#include "miniapps/lookup/cuda/bucket_store.cuh"
#include "miniapps/xsbench/tuned.hpp"

namespace xsbench {

constexpr int lookups_per_lane = 6;
constexpr int tile_size = warp_size * lookups_per_lane;
constexpr int tiles_per_bucket = fine_capacity / tile_size;
constexpr int tiles_per_multiprocessor = 16;
static_assert(fine_capacity % tile_size == 0);

/// The segments that a warp works on at one time.
struct Stage {
  static constexpr int capacity = 128;
  Segment slots[capacity + 2];  ///< LaneLookups::add() reads ahead
};

/// One lane's lookups, by rising energy.
struct LaneLookups {
  double energy[lookups_per_lane];
  Channels sum[lookups_per_lane];

  /// From one nuclide's segments, the last of which reaches above all the energies.
  __device__ __forceinline__ void add(const Segment* next) {
    // Most nuclides have no more than three, so the first steps are taken without a branch.
    const bool past_one = next[0].limit <= energy[0];
    const bool past_two = past_one & (next[1].limit <= energy[0]);
    const bool past_three = past_two & (next[2].limit <= energy[0]);
    next += past_one + past_two;
    if (past_three) {
      while (next->limit <= energy[0]) ++next;
    }
    Segment segment = *next;
#pragma unroll
    for (int i = 0; i < lookups_per_lane; ++i) {
      double offset = energy[i] - segment.limit;
      // Testing the sign bit leaves the fp64 units to the arithmetic.
      if (i > 0 && __double2hiint(offset) >= 0) [[unlikely]] {
        do ++next;
        while (next->limit <= energy[i]);
        segment = *next;
        offset = energy[i] - segment.limit;
      }
#pragma unroll
      for (int c = 0; c < channel_count; ++c)
        sum[i][c] += fma(segment.slope[c], offset, segment.value[c]);
    }
  }

  /// For lookups so sparse that they share nothing.
  __device__ __forceinline__ void add_unstaged(const DataView& data, int entry) {
    const int nuclide = data.list_nuclides[entry];
#pragma unroll
    for (int i = 0; i < lookups_per_lane; ++i) {
      double own = energy[i];
      asm volatile("" : "+d"(own));  // or its index row would be kept in registers throughout
      const int interval = IntervalFinder<Grid::hash>(data, own)(nuclide);
      add_nuclide(data.points_of(nuclide) + interval, data.concentrations[entry], own, sum[i]);
    }
  }
};

/// The intervals of one lane's nuclide that the tile can touch, and their slots.
struct Span {
  int nuclide = 0;
  int first_interval = 0;
  int first_slot = 0;
  int end_slot = 0;
};

__device__ __forceinline__ void prefetch(const double* address) {
  asm volatile("prefetch.global.L1 [%0];" ::"l"(address));
}

/// Lane n takes list entry `first + n`. The rows of the hash grid bound the tile's energies.
__device__ __forceinline__ Span find_spans(const DataView& data, int first, int end, int low_row,
                                           int high_row) {
  const int lane = threadIdx.x;
  Span span;
  int count = Stage::capacity + 1;  // so that a lane past the list never fits
  if (first + lane < end) {
    span.nuclide = data.list_nuclides[first + lane];
    span.first_interval = data.index_row(low_row)[span.nuclide];
    count = min(count, data.index_row(high_row)[span.nuclide] - span.first_interval + 1);
    // One wait for device memory, in place of one for each load in fill().
    const Point* points = data.points_of(span.nuclide) + span.first_interval;
    prefetch(&points[0].energy);
    prefetch(&points[min(count, 2)].xs[2]);
    prefetch(&points[count].xs[4]);
  }
  span.end_slot = count;
#pragma unroll
  for (int distance = 1; distance < warp_size; distance *= 2) {
    const int before = __shfl_up_sync(whole_warp, span.end_slot, distance);
    if (lane >= distance) span.end_slot += before;
  }
  span.first_slot = span.end_slot - count;
  return span;
}

/// Fills the first `used` slots from the spans, a lane for each.
__device__ __forceinline__ void fill(Stage& stage, int used, const DataView& data, int first,
                                     const Span& span) {
#pragma unroll 1
  for (int base = 0; base < used; base += warp_size) {
    const int slot = base + threadIdx.x;
    int owner = 0;
#pragma unroll
    for (int step = warp_size / 2; step > 0; step /= 2) {
      if (__shfl_sync(whole_warp, span.first_slot, owner + step) <= slot) owner += step;
    }
    const int nuclide = __shfl_sync(whole_warp, span.nuclide, owner);
    const int interval =
        slot + __shfl_sync(whole_warp, span.first_interval - span.first_slot, owner);
    if (slot < used) {
      Segment segment;
      segment.set(data, nuclide, interval, data.concentrations[first + owner]);
      stage.slots[slot] = segment;
    }
  }
}

__global__ void __launch_bounds__(warp_size, tiles_per_multiprocessor)
    look_up_tiles(SortedLookups lookups, DataView data, Probe probe) {
  const FineStore& store = lookups.store;
  __shared__ Stage stage;
  const int bucket = blockIdx.x / tiles_per_bucket;
  const int tile_start = blockIdx.x % tiles_per_bucket * tile_size;
  const int size = store.size_of(bucket);
  if (tile_start >= size) return;

  // Past the end of the bucket a lane repeats the last lookup, and does not score it.
  const int own_start = tile_start + threadIdx.x * lookups_per_lane;
  LaneLookups own{};
#pragma unroll
  for (int i = 0; i < lookups_per_lane; ++i)
    own.energy[i] = store.energies_of(bucket)[min(own_start + i, size - 1)];
  const int low_row = __shfl_sync(whole_warp, bin_of(own.energy[0], data.bins), 0);
  const int high_row =
      1 +
      __shfl_sync(whole_warp, bin_of(own.energy[lookups_per_lane - 1], data.bins), warp_size - 1);

  const int material = lookups.material_of(bucket);
  int entry = material * data.max_list;
  const int end = entry + data.list_sizes[material];
  while (entry < end) {
    const Span span = find_spans(data, entry, end, low_row, high_row);
    const int fitting = __popc(__ballot_sync(whole_warp, span.end_slot <= Stage::capacity));
    if (fitting == 0) {
      own.add_unstaged(data, entry++);
      continue;
    }
    fill(stage, __shfl_sync(whole_warp, span.end_slot, fitting - 1), data, entry, span);
    __syncwarp();
    for (int n = 0; n < fitting; ++n)
      own.add(stage.slots + __shfl_sync(whole_warp, span.first_slot, n));
    __syncwarp();
    entry += fitting;
  }

  unsigned total = 0;
#pragma unroll
  for (int i = 0; i < lookups_per_lane; ++i)
    total += own_start + i < size ? score_of(own.sum[i], rules) : 0;
  lookups.add_score(total);
  if (!probe.is_on()) return;
#pragma unroll
  for (int i = 0; i < lookups_per_lane; ++i) {
    if (own_start + i < size) probe.observe({own.energy[i], material}, own.sum[i]);
  }
}

}  // namespace xsbench
