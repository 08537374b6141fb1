// Variant 7 with Kokkos. Samples are dealt into buckets of one material and a range of energies, a
// team sorts each bucket in scratch memory, and a miniapp's kernel looks them up in tiles.
#pragma once

#include "miniapps/lookup/buckets.hpp"
#include "miniapps/lookup/kokkos/backend.hpp"
#include "miniapps/lookup/scoring.hpp"

namespace lookup {

using miniapp::kokkos::Team;
using miniapp::kokkos::team_for;

/// On the host a team is one thread, which takes enough lookups to fill its vectors.
constexpr int tile_threads = miniapp::kokkos::is_on_host ? 1 : 32;

/// The next number of a counter that the threads of a team share.
template <int Threads>
KOKKOS_FORCEINLINE_FUNCTION int take_number(int& counter) {
  return Threads == 1 ? counter++ : Kokkos::atomic_fetch_add(&counter, 1);
}

struct BatchOutcome {
  std::uint64_t score;  ///< Kokkos has no quick atomic for an unsigned long long
  bool has_overflowed;  ///< some bucket was too small, and nothing was looked up
};

/// Energies are uniform, so buckets of one capacity need no counting pass.
struct BucketedEnergies {
  Buckets buckets;
  int capacity;
  double* energies;  ///< [bucket][capacity]
  int* arrivals;     ///< go on counting past the capacity

  [[nodiscard]] KOKKOS_FUNCTION double* energies_of(int bucket) const {
    return energies + std::int64_t{bucket} * capacity;
  }
};

/// The samples of a batch.
struct SampleStore : BucketedEnergies {
  /// With its bins, a bucket fits the 32 kB of scratch memory that every Kokkos backend has.
  static constexpr int bucket_size = 2880;

  BatchOutcome* result;
  Probe probe;
};

/// The neighbours in energy that a team takes. They rise within a thread, and from thread to
/// thread.
template <int PerThread>
class KokkosTile {
 public:
  static constexpr int size = tile_threads * PerThread;
  static constexpr int per_bucket = (SampleStore::bucket_size + size - 1) / size;

  static int count_in(const SampleStore& store) { return store.buckets.count() * per_bucket; }

  KOKKOS_FUNCTION KokkosTile(const Team& team, const SampleStore& store)
      : team_(team), store_(store) {
    const int bucket = team.league_rank() / per_bucket;
    const int start = team.league_rank() % per_bucket * size;
    energies_ = store.energies_of(bucket) + start;
    left_ = store.result->has_overflowed ? 0 : store.arrivals[bucket] - start;
    material_ = store.buckets.material_of(bucket);
  }

  [[nodiscard]] KOKKOS_FUNCTION bool is_empty() const { return left_ <= 0; }
  [[nodiscard]] KOKKOS_FUNCTION int material() const { return material_; }
  [[nodiscard]] KOKKOS_FUNCTION int first() const { return team_.team_rank() * PerThread; }

  /// Past the end of the bucket a thread repeats the last lookup, which is not scored.
  [[nodiscard]] KOKKOS_FUNCTION std::array<double, PerThread> energies() const {
    std::array<double, PerThread> own{};
    UNROLL
    for (int i = 0; i < PerThread; ++i) own[i] = energies_[std::min(first() + i, left_ - 1)];
    return own;
  }

  /// `xs_of(i)` gives the cross sections of this thread's lookup i.
  template <class XsOf>
  KOKKOS_FORCEINLINE_FUNCTION void finish(Rules rules, XsOf xs_of) const {
    int score = 0;
    UNROLL
    for (int i = 0; i < PerThread; ++i) {
      if (first() + i >= left_) continue;
      score += score_of(xs_of(i), rules);
      if (store_.probe.is_on()) store_.probe.observe({energies_[first() + i], material_}, xs_of(i));
    }
    team_.team_reduce(Kokkos::Sum<int>(score));
    if (team_.team_rank() == 0)
      Kokkos::atomic_add(&store_.result->score, static_cast<std::uint64_t>(score));
  }

 private:
  const Team& team_;
  const SampleStore& store_;
  const double* energies_;
  int left_;  ///< in the bucket, from this tile on
  int material_;
};

class KokkosSorted : public KokkosBackend {
 public:
  explicit KokkosSorted(const Plan& plan);

  /// Should a bucket overflow, the batch is redone in halves.
  std::uint64_t run(Batch batch) override;

 private:
  /// Launches a kernel that scores them.
  virtual void look_up(const SampleStore& store) = 0;

  Kokkos::View<double*> drawn_;  ///< in coarse buckets
  Kokkos::View<double*> energies_;
  Kokkos::View<int*> counters_;  ///< of the coarse buckets, and then of the others
  Kokkos::View<BatchOutcome> result_;
};

}  // namespace lookup
