// The lookups of variant 7. A warp stages segments for its tile, and each lane then goes through
// those of its own lookups, with their sums in registers. The loops have no branches: a lookup and
// a nuclide cost a multiply-add and an addition in each channel.
#pragma once

#include "miniapps/lookup/cuda/tile.cuh"
#include "miniapps/xsbench/cuda/stage.cuh"

namespace xsbench {

__device__ __forceinline__ int highest(Slots slots) { return 63 - __clzll(slots); }

/// One lane's lookups.
template <int Count>
class LaneLookups {
 public:
  __device__ explicit LaneLookups(const std::array<double, Count>& energies)
      : lowest_(energies[0]) {
#pragma unroll
    for (int i = 0; i < Count; ++i) above_[i] = energies[i] - lowest_;
  }

  __device__ const Channels& xs(int i) const { return sums_[i]; }

  /// Where a nuclide's interval ends among a lane's lookups, the lane has two parts to do in place
  /// of a whole slot. Parts are dearer, so the warp does whole slots while every lane has one.
  __device__ __forceinline__ void add(const Stage<Count>& stage, SlotMasks masks) {
    int slot = highest(masks.whole);
#pragma unroll 1
    for (int turns = warp_min(__popcll(masks.whole)); turns > 0; --turns) {
      const int now = slot;
      masks.whole ^= Slots{1} << now;
      slot = highest(masks.whole);
      add_whole(stage, now);
    }
    if constexpr (Count > 1) {
      Slots rest = masks.whole | masks.parts;
      slot = highest(rest);
#pragma unroll 1
      while (rest != 0) {
        const int now = slot;
        rest ^= Slots{1} << now;
        slot = highest(rest);
        add_part(stage, now);
      }
    }
  }

  /// For lookups so sparse that they share nothing.
  __device__ __forceinline__ void add_unstaged(const Stage<Count>& stage, const DataView& data,
                                               int entry) {
    const int nuclide = data.list_nuclides[entry];
#pragma unroll
    for (int i = 0; i < Count; ++i) {
      const double energy = stage.energies[lane() * Count + i];
      const int interval = IntervalFinder<Grid::hash>(data, energy)(nuclide);
      add_nuclide(data.points_of(nuclide) + interval, data.concentrations[entry], energy, sums_[i]);
    }
  }

 private:
  __device__ __forceinline__ void add_whole(const Stage<Count>& stage, int slot) {
    const double offset = lowest_ - stage.heads[slot].limit;
#pragma unroll
    for (int c = 0; c < channel_count; ++c) {
      const double2 line = stage.lines[c][slot];
      const double at_lowest = fma(line.y, offset, line.x);
      sums_[0][c] += at_lowest;
#pragma unroll
      for (int i = 1; i < Count; ++i) sums_[i][c] += fma(line.y, above_[i], at_lowest);
    }
  }

  /// Not by way of the lowest energy, which may lie far outside a short, steep segment.
  __device__ __forceinline__ void add_part(const Stage<Count>& stage, int slot) {
    const auto head = stage.heads[slot];
    const int first = lane() * Count;
    const unsigned members = bits_between(head.first - first, head.end - first);
#pragma unroll
    for (int i = 0; i < Count; ++i) {
      const double offset = (i == 0 ? lowest_ : stage.energies[first + i]) - head.limit;
      // 1 for a member, else 0. A condition would cost two selects in each channel.
      const double weight = __hiloint2double((members >> i & 1U) * 0x3FF00000U, 0);
#pragma unroll
      for (int c = 0; c < channel_count; ++c) {
        const double2 line = stage.lines[c][slot];
        sums_[i][c] = fma(weight, fma(line.y, offset, line.x), sums_[i][c]);
      }
    }
  }

  double lowest_;        ///< of the energies
  double above_[Count];  ///< that
  Channels sums_[Count]{};
};

/// Some GPUs hold no more than 16 blocks on a multiprocessor, however small.
constexpr int resident_blocks(int wanted) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ != 800 && __CUDA_ARCH__ < 890
  return std::min(wanted, 16);
#else
  return wanted;
#endif
}

template <int PerLane, int TilesPerMultiprocessor>
__global__ void __launch_bounds__(warp_size, resident_blocks(TilesPerMultiprocessor))
    look_up_tiles(const __grid_constant__ Tiling tiling, DataView data) {
  __shared__ Stage<PerLane> stage;
  const Tile<PerLane> tile(tiling);
  if (tile.is_empty()) return;

  const std::array<double, PerLane> energies = tile.energies();
#pragma unroll
  for (int i = 0; i < PerLane; ++i) stage.energies[lane() * PerLane + i] = energies[i];
  __syncwarp();
  LaneLookups<PerLane> own(energies);
  const int low_row = bin_of(stage.energies[0], data.bins);
  const int high_row = bin_of(stage.energies[tile.size - 1], data.bins) + 1;

  int entry = tile.material() * data.max_list;
  const int end = entry + data.list_sizes[tile.material()];
  while (entry < end) {
    const SlotMasks masks = stage.fill(data, entry, end, low_row, high_row);
    __syncwarp();
    if (masks.nuclides == 0) {
      own.add_unstaged(stage, data, entry++);
    } else {
      own.add(stage, masks);
      entry += masks.nuclides;
    }
    __syncwarp();
  }
  tile.finish(rules, [&](int i) { return own.xs(i); });
}

}  // namespace xsbench
