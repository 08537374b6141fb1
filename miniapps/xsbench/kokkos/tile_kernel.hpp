// The lookups of variant 7 with Kokkos. A team's tile of neighbours in energy spans only a few
// intervals of each nuclide. The team turns those into segments in scratch memory, for many
// nuclides at once, and each thread then adds the segments of its own lookups. The CUDA kernel
// hands the segments out with shuffles and votes, which Kokkos lacks, so here a thread searches for
// them.
#pragma once

#include "miniapps/lookup/kokkos/sorted.hpp"
#include "miniapps/xsbench/tuned.hpp"

namespace xsbench {

template <int PerThread>
struct KokkosStage {
  static constexpr int tile_size = KokkosTile<PerThread>::size;
  static constexpr int most_nuclides = 32;
  static constexpr int capacity = 64;

  struct Nuclide {
    int number;
    int first_interval;
    int first_slot;
    int end_slot;
  };

  std::array<Segment, capacity> segments;
  std::array<double, tile_size> energies;
  std::array<Nuclide, most_nuclides> nuclides;
  std::array<int, capacity> ends;  ///< of the tile's lookups that lie below a segment's limit
  std::array<std::uint8_t, capacity> owners;

  /// Stages as many of `count` list entries from `first` on as fit, and returns their number.
  KOKKOS_FORCEINLINE_FUNCTION int fill(const Team& team, const DataView& data, int first,
                                       int count) {
    const int* const low_row = data.index_row(bin_of(energies[0], data.bins));
    const int* const high_row = data.index_row(bin_of(energies[tile_size - 1], data.bins) + 1);
    const auto range = Kokkos::TeamThreadRange(team, count);
    Kokkos::parallel_for(range, [&](int n) {
      const int number = data.list_nuclides[first + n];
      nuclides[n] = {number, low_row[number], 0, high_row[number] - low_row[number] + 1};
    });
    Kokkos::parallel_scan(range, [&](int n, int& slots, bool is_final) {
      const int start = slots;
      slots += nuclides[n].end_slot;
      if (!is_final) return;
      nuclides[n].first_slot = start;
      nuclides[n].end_slot = slots;
      for (int slot = start; slots <= capacity && slot < slots; ++slot)
        owners[slot] = static_cast<std::uint8_t>(n);
    });
    team.team_barrier();
    int staged = count;
    while (staged > 0 && nuclides[staged - 1].end_slot > capacity) --staged;
    if (staged == 0) return 0;
    Kokkos::parallel_for(
        Kokkos::TeamThreadRange(team, nuclides[staged - 1].end_slot), [&](int slot) {
          const Nuclide owner = nuclides[owners[slot]];
          Segment segment{};
          segment.set(data, owner.number, owner.first_interval + slot - owner.first_slot,
                      data.concentrations[first + owners[slot]]);
          segments[slot] = segment;
          ends[slot] = count_below<tile_size>(energies.data(), segment.limit);
        });
    team.team_barrier();
    return staged;
  }

  /// The segment of a nuclide that holds the tile's lookup `place`.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int slot_of(int nuclide, int place) const {
    int slot = nuclides[nuclide].first_slot;
    while (ends[slot] <= place) ++slot;
    return slot;
  }
};

template <int PerThread>
struct LookUpTiles {
  using Tile = KokkosTile<PerThread>;
  using Stage = KokkosStage<PerThread>;
  using Each = std::array<double, PerThread>;
  using Sums = std::array<Each, channel_count>;

  SampleStore store;
  DataView data;

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const Tile tile(team, store);
    if (tile.is_empty()) return;
    auto& stage = miniapp::kokkos::scratch_of<Stage>(team);
    const Each energies = tile.energies();
    Each above{};  // the thread's lowest energy
    UNROLL
    for (int i = 0; i < PerThread; ++i) {
      stage.energies[tile.first() + i] = energies[i];
      above[i] = energies[i] - energies[0];
    }
    Sums sums{};
    int entry = tile.material() * data.max_list;
    for (const int end = entry + data.list_sizes[tile.material()]; entry < end;) {
      team.team_barrier();
      const int staged =
          stage.fill(team, data, entry, std::min(end - entry, int{Stage::most_nuclides}));
      if (staged == 0) add_unstaged(&stage.energies[tile.first()], entry++, sums);
      // A nuclide whose interval ends among a thread's lookups is put off, or else the threads that
      // run in step with it would wait at nearly every nuclide.
      unsigned put_off = 0;
      NO_UNROLL
      for (int n = 0; n < staged; ++n) {
        const int slot = stage.slot_of(n, tile.first());
        if (stage.ends[slot] < tile.first() + PerThread) {
          put_off |= 1U << static_cast<unsigned>(n);
        } else {
          add_whole(stage.segments[slot], energies[0], above, sums);
        }
      }
      for (; put_off != 0; put_off &= put_off - 1)
        add_parts(stage, lowest_bit(put_off), tile.first(), sums);
      entry += staged;
    }
    tile.finish(rules, [&](int i) { return channels_of(sums, i); });
  }

 private:
  /// By the exponent of a float, since Kokkos has functions for bits only from version 4.1 on.
  KOKKOS_FORCEINLINE_FUNCTION static int lowest_bit(unsigned bits) {
    const auto power = static_cast<float>(bits & (~bits + 1));
    unsigned word = 0;
    std::memcpy(&word, &power, sizeof word);
    return static_cast<int>(word >> 23U) - 127;
  }

  KOKKOS_FORCEINLINE_FUNCTION static Channels channels_of(const Sums& sums, int i) {
    return {sums[0][i], sums[1][i], sums[2][i], sums[3][i], sums[4][i]};
  }

  KOKKOS_FORCEINLINE_FUNCTION static void add_whole(const Segment& segment, double lowest,
                                                    const Each& above, Sums& sums) {
    UNROLL
    for (int c = 0; c < channel_count; ++c) {
      const double at_lowest = segment.value[c] + segment.slope[c] * (lowest - segment.limit);
      UNROLL
      for (int i = 0; i < PerThread; ++i)
        sums[c][i] += i == 0 && PerThread < 8 ? at_lowest : at_lowest + segment.slope[c] * above[i];
    }
  }

  /// Not by way of the lowest energy, which may lie far outside a short, steep segment.
  KOKKOS_FORCEINLINE_FUNCTION static void add_parts(const Stage& stage, int nuclide, int first,
                                                    Sums& sums) {
    int slot = stage.slot_of(nuclide, first);
    UNROLL
    for (int i = 0; i < PerThread; ++i) {
      while (stage.ends[slot] <= first + i) ++slot;
      const Segment& segment = stage.segments[slot];
      const double offset = stage.energies[first + i] - segment.limit;
      UNROLL
      for (int c = 0; c < channel_count; ++c)
        sums[c][i] += segment.value[c] + segment.slope[c] * offset;
    }
  }

  /// For lookups so sparse that they share nothing.
  KOKKOS_FORCEINLINE_FUNCTION void add_unstaged(const double* energies, int entry,
                                                Sums& sums) const {
    const int nuclide = data.list_nuclides[entry];
    UNROLL
    for (int i = 0; i < PerThread; ++i) {
      const int interval = IntervalFinder<Grid::hash>(data, energies[i])(nuclide);
      Channels xs{};
      add_nuclide(data.points_of(nuclide) + interval, data.concentrations[entry], energies[i], xs);
      UNROLL
      for (int c = 0; c < channel_count; ++c) sums[c][i] += xs[c];
    }
  }
};

}  // namespace xsbench
