// The lookups of variant 7. A warp takes a tile of neighbours in energy, which span only a few
// intervals of each nuclide. Its lanes turn those intervals into segments in shared memory, for
// many nuclides at once. Each lane then picks the segments that its own eight lookups can fall in,
// and goes through them with no branch: eleven fp64 instructions for a lookup and a segment.
#pragma once

#include "miniapps/xsbench/cuda/bucket_kernels.cuh"

namespace xsbench {

constexpr int warp_size = 32;
constexpr unsigned whole_warp = 0xFFFFFFFF;
constexpr int lookups_per_lane = 8;
constexpr int tile_size = warp_size * lookups_per_lane;
constexpr int tiles_per_bucket = fine_capacity / tile_size;
constexpr int tiles_per_multiprocessor = 12;
static_assert(fine_capacity % tile_size == 0);

/// The segments that a warp works on at one time. A lane's choice among them is one 64-bit word.
struct Stage {
  static constexpr int capacity = 64;

  struct Slot {  // 112 bytes, so that eight in a row start in different banks
    Segment segment;
    double start;  ///< the lowest energy that the segment is for
  };

  Slot slots[capacity];
  alignas(16) float2 ranges[capacity];  ///< start and limit, rounded: enough to choose by
};

/// One lane's lookups, by rising energy.
struct LaneLookups {
  double energy[lookups_per_lane];
  Channels sum[lookups_per_lane];

  __device__ __forceinline__ void add(const Stage& stage) {
    const auto lowest = static_cast<float>(energy[0]);
    const auto highest = static_cast<float>(energy[lookups_per_lane - 1]);
    std::uint64_t chosen = 0;
#pragma unroll
    for (int slot = 0; slot < Stage::capacity; ++slot) {
      const float2 range = stage.ranges[slot];
      if (range.x <= highest && range.y >= lowest) chosen |= std::uint64_t{1} << slot;
    }
    while (chosen != 0) {
      const int slot = 63 - __clzll(chosen);
      chosen ^= std::uint64_t{1} << slot;
      add(stage.slots[slot].segment, stage.slots[slot].start);
    }
  }

  /// Adds the segment to those lookups that fall in it. They are told by integer comparisons, which
  /// leave the fp64 units to the arithmetic.
  __device__ __forceinline__ void add(const Segment segment, double start) {
#pragma unroll
    for (int i = 0; i < lookups_per_lane; ++i) {
      const double offset = energy[i] - segment.limit;
      const long long bits = __double_as_longlong(energy[i]);
      const bool is_inside =
          bits >= __double_as_longlong(start) && bits < __double_as_longlong(segment.limit);
      const double weight = is_inside ? 1.0 : 0.0;
#pragma unroll
      for (int c = 0; c < channel_count; ++c) {
        sum[i][c] = fma(weight, fma(segment.slope[c], offset, segment.value[c]), sum[i][c]);
      }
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
#pragma unroll
  for (int base = 0; base < Stage::capacity; base += warp_size) {
    const int slot = base + threadIdx.x;
    int owner = 0;
#pragma unroll
    for (int step = warp_size / 2; step > 0; step /= 2) {
      if (__shfl_sync(whole_warp, span.first_slot, owner + step) <= slot) owner += step;
    }
    const int nuclide = __shfl_sync(whole_warp, span.nuclide, owner);
    const int interval =
        slot + __shfl_sync(whole_warp, span.first_interval - span.first_slot, owner);
    float2 range{2, 2};  // which no lane chooses
    if (slot < used) {
      Segment segment;
      segment.set(data, nuclide, interval, data.concentrations[first + owner]);
      const double start = interval == 0 ? 0 : data.points_of(nuclide)[interval].energy;
      stage.slots[slot] = {segment, start};
      // Two points of one energy give a slope that is not finite, even at a weight of zero.
      if (start < segment.limit)
        range = {static_cast<float>(start), static_cast<float>(segment.limit)};
    }
    stage.ranges[slot] = range;
  }
}

__global__ void __launch_bounds__(warp_size, tiles_per_multiprocessor)
    look_up_tiles(Buckets buckets, FineStore store, DataView data, Probe probe,
                  unsigned long long* score) {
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

  const int material = buckets.material_of(bucket / fine_per_coarse);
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
    own.add(stage);
    __syncwarp();
    entry += fitting;
  }

  unsigned total = 0;
#pragma unroll
  for (int i = 0; i < lookups_per_lane; ++i)
    total += own_start + i < size ? score_of(own.sum[i]) : 0;
  for (int distance = warp_size / 2; distance > 0; distance /= 2) {
    total += __shfl_down_sync(whole_warp, total, distance);
  }
  if (threadIdx.x == 0) atomicAdd(score, total);
  if (!probe.is_on()) return;
#pragma unroll
  for (int i = 0; i < lookups_per_lane; ++i) {
    if (own_start + i < size) probe.observe({own.energy[i], material}, own.sum[i]);
  }
}

}  // namespace xsbench
