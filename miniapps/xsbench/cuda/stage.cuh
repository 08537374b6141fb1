// How a warp fills a stage of segments.hpp, for many nuclides at once, and finds out which lookups
// each segment holds.
#pragma once

#include "miniapps/lookup/cuda/warp.cuh"
#include "miniapps/xsbench/segments.hpp"

namespace xsbench {

/// The bits from `first` up to `end`, which may be anywhere.
__device__ __forceinline__ unsigned bits_between(int first, int end) {
  const auto from = [](int bit) { return __funnelshift_lc(0, ~0U, max(bit, 0)); };
  return from(first) & ~from(end);
}

template <int PerLane>
class Stage : public StagedSegments<warp_size * PerLane> {
  using Base = StagedSegments<warp_size * PerLane>;
  using Base::capacity;
  using typename Base::Head;

 public:
  /// Stages as many list entries from `first` on as fit. The rows of the hash grid bound the
  /// energies.
  __device__ __forceinline__ SlotMasks fill(const DataView& data, int first, int end, int low_row,
                                            int high_row) {
    // Each lane finds the intervals of one nuclide, and their slots.
    int nuclide = 0;
    int first_interval = 0;
    int count = capacity + 1;  // so that a lane past the list never fits
    if (first + lane() < end) {
      nuclide = data.list_nuclides[first + lane()];
      first_interval = data.index_row(low_row)[nuclide];
      count = min(count, data.index_row(high_row)[nuclide] - first_interval + 1);
    }
    const int end_slot = running_sum(count);
    const int first_slot = end_slot - count;
    const bool fits = end_slot <= capacity;
    SlotMasks masks{__popc(__ballot_sync(whole_warp, fits))};
    if (masks.nuclides == 0) return masks;
    const int used = __shfl_sync(whole_warp, end_slot, masks.nuclides - 1);

    // Then each fills one slot at a time. Those past the last repeat it, and hold no lookups.
    int owners_before = 0;
    int last_end = 0;
#pragma unroll
    for (int base = 0; base < capacity; base += warp_size) {
      if (base >= used) break;
      const int slot = base + lane();
      const unsigned starts = warp_or(
          fits && first_slot / warp_size == base / warp_size ? 1U << first_slot % warp_size : 0);
      const int owner = owners_before + __popc(starts << (warp_size - 1 - lane())) - 1;
      owners_before += __popc(starts);
      const int interval =
          min(slot, used - 1) + __shfl_sync(whole_warp, first_interval - first_slot, owner);
      Segment segment;
      segment.set(data, __shfl_sync(whole_warp, nuclide, owner), interval,
                  data.concentrations[first + owner]);
      Head head = this->put(slot, segment);
      const int end_before =
          __shfl_sync(whole_warp, lane() == warp_size - 1 ? last_end : head.end, lane() - 1);
      last_end = head.end;
      if ((starts >> lane() & 1U) == 0) head.first = end_before;
      this->heads[slot] = head;
      hand_out(head, base, masks);
    }
    return masks;
  }

 private:
  /// From the lanes of each slot to the slots of each lane.
  __device__ __forceinline__ static void hand_out(const Head& head, int base, SlotMasks& masks) {
    const auto down = [](unsigned lookup) { return static_cast<int>(lookup / PerLane); };
    const auto up = [&](unsigned lookup) { return down(lookup + PerLane - 1); };
    const unsigned whole = bits_between(up(head.first), down(head.end));
    masks.whole |= Slots{transpose_bits(whole)} << base;
    if constexpr (PerLane > 1) {
      const unsigned any = head.first < head.end ? bits_between(down(head.first), up(head.end)) : 0;
      masks.parts |= Slots{transpose_bits(any & ~whole)} << base;
    }
  }
};

}  // namespace xsbench
