// The arithmetic of variant 7, for CUDA and Kokkos. A group of threads takes a tile of neighbours
// in energy, which spans only a few intervals of each nuclide. The group stages those as segments,
// and each thread adds the segments of its own lookups, with their sums in registers. A lookup and
// a nuclide cost a multiply-add and an addition in each channel, with no branch.
#pragma once

#include "miniapps/xsbench/tuned.hpp"

namespace xsbench {

/// A bit for each slot of a stage.
using Slots = std::uint64_t;

/// What a stage holds for one thread.
struct SlotMasks {
  int nuclides = 0;  ///< that were staged; none if the first has too many intervals
  Slots whole = 0;   ///< whose segment holds all of the thread's lookups
  Slots parts = 0;   ///< whose segment holds only some
};

template <int TileSize>
struct StagedSegments {
  static constexpr int tile_size = TileSize;
  static constexpr int capacity = 64;

  struct alignas(16) Head {
    double limit;
    int first;  ///< of the tile's lookups that lie in the segment
    int end;
  };
  struct alignas(16) Line {
    double value;
    double slope;
  };

  std::array<double, tile_size> energies;  ///< rising
  // The parts of a segment lie apart, so that neighbouring slots are in different banks.
  std::array<Head, capacity> heads;
  std::array<std::array<Line, capacity>, channel_count> lines;

  /// Stores the lines, and returns a head that still lacks its `first`.
  HOST_DEVICE Head put(int slot, const Segment& segment) {
    UNROLL
    for (int c = 0; c < channel_count; ++c) lines[c][slot] = {segment.value[c], segment.slope[c]};
    return {segment.limit, 0, count_below<tile_size>(energies.data(), segment.limit)};
  }
};

/// One thread's lookups: `Count` of a tile's, from `first` on.
template <int Count>
class OwnLookups {
 public:
  HOST_DEVICE OwnLookups(const std::array<double, Count>& energies, int first)
      : first_(first), lowest_(energies[0]) {
    UNROLL
    for (int i = 0; i < Count; ++i) above_[i] = energies[i] - lowest_;
  }

  [[nodiscard]] HOST_DEVICE Channels xs(int i) const {
    return {sums_[0][i], sums_[1][i], sums_[2][i], sums_[3][i], sums_[4][i]};
  }

  template <class Stage>
  HOST_DEVICE void add_whole(const Stage& stage, int slot) {
    const double offset = lowest_ - stage.heads[slot].limit;
    UNROLL
    for (int c = 0; c < channel_count; ++c) {
      const auto line = stage.lines[c][slot];
      const double at_lowest = line.slope * offset + line.value;
      // A long loop is for the host's vectors, which gain nothing by sparing the first lookup.
      UNROLL
      for (int i = 0; i < Count; ++i)
        sums_[c][i] += i == 0 && Count < 8 ? at_lowest : line.slope * above_[i] + at_lowest;
    }
  }

  /// Not by way of the lowest energy, which may lie far outside a short, steep segment.
  template <class Stage>
  HOST_DEVICE void add_part(const Stage& stage, int slot) {
    const auto head = stage.heads[slot];
    const auto members = static_cast<unsigned>(head.end - head.first);
    Each offsets{};
    Each weights{};  // a condition would cost two selects in each channel
    UNROLL
    for (int i = 0; i < Count; ++i) {
      offsets[i] = (i == 0 ? lowest_ : stage.energies[first_ + i]) - head.limit;
      weights[i] = static_cast<unsigned>(first_ + i - head.first) < members ? 1 : 0;
    }
    UNROLL
    for (int c = 0; c < channel_count; ++c) {
      const auto line = stage.lines[c][slot];
      UNROLL
      for (int i = 0; i < Count; ++i)
        sums_[c][i] += weights[i] * (line.slope * offsets[i] + line.value);
    }
  }

  /// For lookups so sparse that they share nothing.
  template <class Stage>
  HOST_DEVICE void add_unstaged(const Stage& stage, const DataView& data, int entry) {
    const int nuclide = data.list_nuclides[entry];
    UNROLL
    for (int i = 0; i < Count; ++i) {
      const double energy = stage.energies[first_ + i];
      const int interval = IntervalFinder<Grid::hash>(data, energy)(nuclide);
      Channels sums{};
      add_nuclide(data.points_of(nuclide) + interval, data.concentrations[entry], energy, sums);
      UNROLL
      for (int c = 0; c < channel_count; ++c) sums_[c][i] += sums[c];
    }
  }

 private:
  using Each = std::array<double, Count>;

  int first_;
  double lowest_;  ///< of the energies
  Each above_{};   ///< that
  std::array<Each, channel_count> sums_{};
};

}  // namespace xsbench
