// The lookups of variant 7 with CUDA, a warp for each tile; see segments.hpp.
#pragma once

#include "miniapps/lookup/cuda/tile.cuh"
#include "miniapps/xsbench/cuda/stage.cuh"

namespace xsbench {

__device__ __forceinline__ int highest(Slots slots) { return 63 - __clzll(slots); }

/// Where a nuclide's interval ends among a lane's lookups, the lane has two parts to do in place of
/// a whole slot. Parts are dearer, so the warp does whole slots while every lane has one.
template <int PerLane>
__device__ __forceinline__ void add_slots(const Stage<PerLane>& stage, SlotMasks masks,
                                          OwnLookups<PerLane>& own) {
  int slot = highest(masks.whole);
#pragma unroll 1
  for (int turns = warp_min(__popcll(masks.whole)); turns > 0; --turns) {
    const int now = slot;
    masks.whole ^= Slots{1} << now;
    slot = highest(masks.whole);
    own.add_whole(stage, now);
  }
  if constexpr (PerLane > 1) {
    Slots rest = masks.whole | masks.parts;
    slot = highest(rest);
#pragma unroll 1
    while (rest != 0) {
      const int now = slot;
      rest ^= Slots{1} << now;
      slot = highest(rest);
      own.add_part(stage, now);
    }
  }
}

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
  OwnLookups<PerLane> own(energies, lane() * PerLane);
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
      add_slots(stage, masks, own);
      entry += masks.nuclides;
    }
    __syncwarp();
  }
  tile.finish(rules, [&](int i) { return own.xs(i); });
}

}  // namespace xsbench
