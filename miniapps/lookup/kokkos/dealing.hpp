// From the stream of samples to their buckets. An atomic and a lone store for each sample would
// take twice as long as two passes in which a team groups its samples first. Scratch memory allows
// long runs for only a few targets, so the first pass deals into coarse buckets, and the second
// splits each of those.
#pragma once

#include "miniapps/lookup/kokkos/sorted.hpp"

namespace lookup {

/// A team's scratch memory, in which it groups a hand of energies by their buckets.
class Dealer {
 public:
  static constexpr int targets = 256;
  static constexpr int hand = 2560;
  static constexpr int threads = miniapp::kokkos::is_on_host ? 1 : 256;
  static constexpr int per_thread = hand / threads;

  struct Card {
    double energy;
    int target;  ///< a bucket, counted from the first that the hand may have
  };

  static auto teams(int count) { return miniapp::kokkos::teams<threads, 4, Dealer>(count); }

  /// Each thread has `count` cards, at most `per_thread`, and `draw(i)` gives them in turn.
  template <class Draw>
  KOKKOS_FORCEINLINE_FUNCTION void deal(const Team& team, int count, Draw draw,
                                        const BucketedEnergies& to, int first_bucket) {
    team_for(team, targets, [&](int target) { counts_[target] = 0; });
    std::array<double, per_thread> energies{};
    std::array<int, per_thread> places{};  // a target, and above it the rank in there
    UNROLL
    for (int i = 0; i < per_thread; ++i) {
      if (i >= count) break;
      const Card card = draw(i);
      energies[i] = card.energy;
      places[i] = card.target + targets * take_number<threads>(counts_[card.target]);
    }
    team.team_barrier();
    Kokkos::parallel_scan(
        Kokkos::TeamThreadRange(team, targets), [&](int target, int& start, bool is_final) {
          const int run = counts_[target];
          if (is_final && run > 0) {
            starts_[target] = start;
            shifts_[target] =
                Kokkos::atomic_fetch_add(&to.arrivals[first_bucket + target], run) - start;
          }
          start += run;
          if (is_final && target == targets - 1) size_ = start;
        });
    team.team_barrier();
    UNROLL
    for (int i = 0; i < per_thread; ++i) {
      if (i >= count) break;
      const auto target = static_cast<std::uint8_t>(places[i]);
      const int at = starts_[target] + (places[i] >> 8);
      grouped_[at] = energies[i];
      targets_[at] = target;
    }
    team.team_barrier();
    team_for(team, size_, [&](int at) {
      const int place = at + shifts_[targets_[at]];
      if (place < to.capacity) to.energies_of(first_bucket + targets_[at])[place] = grouped_[at];
    });
  }

  Buckets buckets;  ///< a copy, since a kernel's arguments are slow to read at differing places

 private:
  std::array<double, hand> grouped_;
  std::array<std::uint8_t, hand> targets_;
  std::array<int, targets> counts_;
  std::array<int, targets> starts_;  ///< in `grouped_`
  std::array<int, targets> shifts_;  ///< from there to the place in the bucket
  int size_;
};

constexpr int coarse_capacity = 72 * Dealer::hand;

inline Buckets coarse_buckets_for(std::uint64_t lookups) {
  // There are fewer of them than targets, and each splits into fewer than that.
  static_assert(largest_batch / (coarse_capacity * 0.9) + material_count < Dealer::targets);
  static_assert(coarse_capacity / (SampleStore::bucket_size * 0.4) < Dealer::targets);
  return {lookups, mean_size_for(coarse_capacity)};
}

/// A thread draws a run of samples for several hands, since finding its place in the stream costs
/// as much as ten.
struct Sampling {
  static constexpr int hands = 4;
  static constexpr int run = hands * Dealer::per_thread;

  Batch batch;
  BucketedEnergies coarse;

  static int teams_for(Batch batch) {
    constexpr int in_team = hands * Dealer::hand;
    return static_cast<int>((batch.size + in_team - 1) / in_team);
  }

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    auto& dealer = miniapp::kokkos::scratch_of<Dealer>(team);
    if (team.team_rank() == 0) dealer.buckets = coarse.buckets;
    const int first = (team.league_rank() * Dealer::threads + team.team_rank()) * run;
    Random random = event_stream(batch.first + first);
    const auto draw = [&](int /*i*/) {
      const Sample sample = draw_sample(random);
      return Dealer::Card{sample.energy, dealer.buckets.of(sample)};
    };
    NO_UNROLL
    for (int next = first; next < first + run; next += Dealer::per_thread)
      dealer.deal(team, static_cast<int>(batch.size) - next, draw, coarse, 0);
  }
};

struct Splitting {
  static constexpr int teams_in_bucket = coarse_capacity / Dealer::hand;

  BucketedEnergies coarse;
  SampleStore store;

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const int from = team.league_rank() / teams_in_bucket;
    const int start = team.league_rank() % teams_in_bucket * Dealer::hand;
    const int left = coarse.arrivals[from] - start;
    if (coarse.arrivals[from] > coarse_capacity) return void(store.result->has_overflowed = true);
    if (left <= 0) return;
    const double* const hand = coarse.energies_of(from) + start;
    std::array<double, Dealer::per_thread> energies{};  // all loads are under way together
    UNROLL
    for (int i = 0; i < Dealer::per_thread; ++i)
      energies[i] = hand[std::min(i * Dealer::threads + team.team_rank(), left - 1)];

    const int material = coarse.buckets.material_of(from);
    const int bins = store.buckets.count_in(material);
    const int lowest =  // with one more for rounding
        (from - coarse.buckets.first_in(material)) * bins / coarse.buckets.count_in(material) - 1;
    miniapp::kokkos::scratch_of<Dealer>(team).deal(
        team, (left - team.team_rank() + Dealer::threads - 1) / Dealer::threads,
        [&](int i) {
          return Dealer::Card{energies[i], bin_of(energies[i], bins) - lowest};
        },
        store, store.buckets.first_in(material) + lowest);
  }
};

}  // namespace lookup
