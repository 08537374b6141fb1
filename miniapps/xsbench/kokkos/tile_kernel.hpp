// The lookups of variant 7 with Kokkos; see segments.hpp. The CUDA kernel fills a stage and hands
// out its slots with shuffles and votes. Kokkos lacks those, so here both go through scratch
// memory.
#pragma once

#include <bit>
#include <climits>

#include "miniapps/lookup/kokkos/sorted.hpp"
#include "miniapps/xsbench/segments.hpp"

namespace xsbench {

/// Turns the threads of each slot into the slots of each thread, eight bits at a time.
class alignas(16) SlotTable {
 public:
  KOKKOS_FORCEINLINE_FUNCTION void put(unsigned slot, unsigned threads) {
    UNROLL
    for (unsigned group = 0; group < groups; ++group) {
      auto* const bytes = reinterpret_cast<std::uint8_t*>(&words_[group][slot % 8]);
      bytes[slot / 8] = static_cast<std::uint8_t>(threads >> 8 * group);
    }
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Slots slots_of(unsigned thread) const {
    Slots slots = 0;
    UNROLL
    for (unsigned n = 0; n < 8; ++n)
      slots |= (words_[thread / 8][n] >> thread % 8 & 0x0101010101010101U) << n;
    return slots;
  }

 private:
  static_assert(std::endian::native == std::endian::little);
  static constexpr unsigned groups = (tile_threads + 7) / 8;

  /// Byte b of word n has the bits of a group's eight threads for the slot 8 b + n.
  std::array<std::array<Slots, 8>, groups> words_;
};

template <int PerThread>
class KokkosStage : public StagedSegments<KokkosTile<PerThread>::size> {
  using Base = StagedSegments<KokkosTile<PerThread>::size>;
  using Base::capacity;

 public:
  using Base::energies;
  using Base::heads;
  static constexpr int most_nuclides = 32;

  /// Stages as many of `count` list entries from `first` on as fit.
  KOKKOS_FORCEINLINE_FUNCTION SlotMasks fill(const Team& team, const DataView& data, int first,
                                             int count) {
    find_intervals(team, data, first, count);
    SlotMasks masks{staged_};
    if (masks.nuclides == 0) return masks;
    const int used = nuclides_[masks.nuclides - 1].end_slot;
    team_for(team, used, [&](int slot) {
      const Nuclide owner = nuclides_[owners_[slot]];
      Segment segment{};
      segment.set(data, owner.number, owner.first_interval + slot - owner.first_slot,
                  data.concentrations[first + owners_[slot]]);
      heads[slot] = this->put(slot, segment);
    });
    team_for(team, capacity, [&](int slot) {
      const Takers takers = slot < used ? share(slot) : Takers{};
      whole_.put(slot, takers.whole);
      parts_.put(slot, takers.parts);
    });
    masks.whole = whole_.slots_of(team.team_rank());
    masks.parts = parts_.slots_of(team.team_rank());
    return masks;
  }

 private:
  struct alignas(16) Nuclide {
    int number;
    int first_interval;
    int first_slot;
    int end_slot;
  };

  /// Of a slot: a bit for each thread.
  struct Takers {
    unsigned whole;
    unsigned parts;
  };

  /// Gives each nuclide a slot for each interval that the hash grid cannot rule out.
  KOKKOS_FORCEINLINE_FUNCTION void find_intervals(const Team& team, const DataView& data, int first,
                                                  int count) {
    const int* const low_row = data.index_row(bin_of(energies.front(), data.bins));
    const int* const high_row = data.index_row(bin_of(energies.back(), data.bins) + 1);
    team_for(team, count, [&](int n) {
      const int number = data.list_nuclides[first + n];
      nuclides_[n] = {number, low_row[number], 0, high_row[number] - low_row[number] + 1};
      if (n == 0) staged_ = count;
    });
    Kokkos::parallel_scan(Kokkos::TeamThreadRange(team, count),
                          [&](int n, int& end, bool is_final) {
                            const int start = end;
                            end += nuclides_[n].end_slot;
                            if (!is_final || start > capacity) return;
                            if (end > capacity) return void(staged_ = n);
                            nuclides_[n].first_slot = start;
                            nuclides_[n].end_slot = end;
                            NO_UNROLL
                            for (int slot = start; slot < end; ++slot)
                              owners_[slot] = static_cast<std::uint8_t>(n);
                          });
    team.team_barrier();
  }

  /// Completes the slot's head, and says which threads have lookups in it.
  KOKKOS_FORCEINLINE_FUNCTION Takers share(int slot) {
    const unsigned first = slot > 0 && owners_[slot - 1] == owners_[slot] ? heads[slot - 1].end : 0;
    const unsigned end = heads[slot].end;
    heads[slot].first = static_cast<int>(first);
    // The threads whose lookups all lie below a place, and those that have some there.
    const auto all_below = [](unsigned place) {
      return static_cast<unsigned>((std::uint64_t{1} << place / PerThread) - 1);
    };
    const auto any_below = [&](unsigned place) { return all_below(place + PerThread - 1); };
    const unsigned whole = all_below(end) & ~any_below(first);
    return {whole, first < end ? any_below(end) & ~all_below(first) & ~whole : 0};
  }

  std::array<Nuclide, most_nuclides> nuclides_;
  SlotTable whole_;
  SlotTable parts_;
  std::array<std::uint8_t, capacity> owners_;  ///< the nuclide of each slot
  int staged_;                                 ///< nuclides
};

template <int PerThread>
struct LookUpTiles {
  using Tile = KokkosTile<PerThread>;
  using Stage = KokkosStage<PerThread>;

  SampleStore store;
  DataView data;

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const Tile tile(team, store);
    if (tile.is_empty()) return;
    auto& stage = miniapp::kokkos::scratch_of<Stage>(team);
    const std::array<double, PerThread> energies = tile.energies();
    UNROLL
    for (int i = 0; i < PerThread; ++i) stage.energies[tile.first() + i] = energies[i];
    OwnLookups<PerThread> own(energies, tile.first());

    int entry = tile.material() * data.max_list;
    for (const int end = entry + data.list_sizes[tile.material()]; entry < end;) {
      team.team_barrier();
      const SlotMasks masks =
          stage.fill(team, data, entry, std::min(end - entry, int{Stage::most_nuclides}));
      if (masks.nuclides == 0) own.add_unstaged(stage, data, entry++);
      // Threads that run in step all wait for one that adds a part. So the last few whole slots,
      // which only some threads have, are done as parts beside the others' real ones.
      const int turns = tile_threads == 1 ? masks.nuclides : masks.nuclides - masks.nuclides / 8;
      const Slots left = for_slots(masks.whole, turns, [&](int at) { own.add_whole(stage, at); });
      for_slots(left | masks.parts, INT_MAX, [&](int at) { own.add_part(stage, at); });
      entry += masks.nuclides;
    }
    tile.finish(rules, [&](int i) { return own.xs(i); });
  }

 private:
  /// Visits up to `most` of them, and returns the others.
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION static Slots for_slots(Slots slots, int most, Visit visit) {
    int next = lowest(slots);
    NO_UNROLL
    for (; slots != 0 && most > 0; --most) {
      const int slot = next;
      slots &= slots - 1;
      next = lowest(slots);  // ahead of its use, since it takes long
      visit(slot);
    }
    return slots;
  }

  /// By the exponent of a float, since Kokkos has functions for bits only from version 4.1 on.
  KOKKOS_FORCEINLINE_FUNCTION static int lowest(Slots slots) {
    const auto power = static_cast<float>(slots & (~slots + 1));
    unsigned word = 0;
    std::memcpy(&word, &power, sizeof word);
    return static_cast<int>(word >> 23U) - 127;
  }
};

}  // namespace xsbench
