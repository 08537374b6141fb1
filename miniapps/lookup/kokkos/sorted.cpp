#include "miniapps/lookup/kokkos/sorted.hpp"

#include <sonde/sonde.hpp>
#include <utility>

#include "miniapps/lookup/kokkos/dealing.hpp"

namespace lookup {
namespace {

using miniapp::kokkos::is_on_host;

Buckets buckets_for(std::uint64_t lookups) {
  return {lookups, mean_size_for(SampleStore::bucket_size)};
}

/// A team sorts a bucket by counting into bins of about one energy, and then by ranking each energy
/// among those of its bin.
struct Sorting {
  static constexpr int threads = is_on_host ? 1 : 256;
  static constexpr int per_thread = (SampleStore::bucket_size + threads - 1) / threads;
  static constexpr int runs = 256;
  static constexpr int bins_in_run = 8;

  /// Loaded as one, since the threads' single counts would all lie in a few banks.
  struct alignas(16) Run {
    std::array<int, bins_in_run> of;
  };

  struct Memory {
    std::array<double, SampleStore::bucket_size> binned;
    std::array<Run, runs + 1> starts;  ///< at first the count of each bin

    KOKKOS_FUNCTION int& start(unsigned bin) {
      return starts[bin / bins_in_run].of[bin % bins_in_run];
    }
  };

  SampleStore store;

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const int bucket = team.league_rank();
    const int size = store.arrivals[bucket];
    if (size > SampleStore::bucket_size) return void(store.result->has_overflowed = true);
    auto& memory = miniapp::kokkos::scratch_of<Memory>(team);
    double* const energies = store.energies_of(bucket);
    const Buckets::Ruler ruler = store.buckets.ruler(bucket, runs * bins_in_run);
    const auto for_own = [&](auto visit) {
      UNROLL
      for (int i = 0; i < per_thread; ++i) {
        if (const int at = i * threads + team.team_rank(); at < size) visit(i, at);
      }
      team.team_barrier();
    };

    std::array<double, per_thread> own{};
    std::array<int, per_thread> ranks{};  // in the order of arrival at the bin
    team_for(team, runs + 1, [&](int run) { memory.starts[run] = {}; });
    for_own([&](int i, int at) { own[i] = energies[at]; });
    for_own([&](int i, int) { ranks[i] = take_number<threads>(memory.start(ruler.bin(own[i]))); });
    Kokkos::parallel_scan(Kokkos::TeamThreadRange(team, runs),
                          [&](int run, int& before, bool is_final) {
                            Run numbers = memory.starts[run];
                            for (int& number : numbers.of) before += std::exchange(number, before);
                            if (is_final) memory.starts[run] = numbers;
                          });
    if (team.team_rank() == 0) memory.start(ruler.bins) = size;
    team.team_barrier();
    for_own(
        [&](int i, int) { memory.binned[memory.start(ruler.bin(own[i])) + ranks[i]] = own[i]; });
    team_for(team, size, [&](int at) {
      const double energy = memory.binned[at];
      const int bin = ruler.bin(energy);
      const int end = memory.start(bin + 1);
      int place = memory.start(bin);
      NO_UNROLL
      for (int other = place; other < end; ++other) {
        const double theirs = memory.binned[other];
        place += static_cast<int>(other < at ? theirs <= energy : theirs < energy);
      }
      energies[place] = energy;
    });
  }
};

}  // namespace

KokkosSorted::KokkosSorted(const Plan& plan)
    : KokkosBackend(plan),
      drawn_("drawn", std::int64_t{1} * coarse_capacity * coarse_buckets_for(plan.batch).count()),
      energies_("energies",
                std::int64_t{SampleStore::bucket_size} * buckets_for(plan.batch).count()),
      counters_("counters", Dealer::targets + buckets_for(plan.batch).count()),
      result_("result") {}

std::uint64_t KokkosSorted::run(Batch batch) {  // NOLINT(misc-no-recursion): the batch halves
  const BucketedEnergies coarse{coarse_buckets_for(batch.size), coarse_capacity, drawn_.data(),
                                counters_.data()};
  const SampleStore store{{buckets_for(batch.size), SampleStore::bucket_size, energies_.data(),
                           counters_.data() + Dealer::targets},
                          result_.data(),
                          probe_};
  {
    SONDE_SCOPE("sampling_kernel");
    const Kokkos::DefaultExecutionSpace space;
    Kokkos::deep_copy(space, counters_, 0);
    Kokkos::deep_copy(space, result_, BatchOutcome{});
    Kokkos::parallel_for("lookup::sample_into_buckets", Dealer::teams(Sampling::teams_for(batch)),
                         Sampling{batch, coarse});
    Kokkos::parallel_for("lookup::split_buckets",
                         Dealer::teams(coarse.buckets.count() * Splitting::teams_in_bucket),
                         Splitting{coarse, store});
  }
  {
    SONDE_SCOPE("sort");
    Kokkos::parallel_for(
        "lookup::sort_buckets",
        miniapp::kokkos::teams<Sorting::threads, 4, Sorting::Memory>(store.buckets.count()),
        Sorting{store});
  }
  {
    SONDE_SCOPE("lookup_kernel");
    look_up(store);
  }
  BatchOutcome result{};
  {
    SONDE_SCOPE("verification");
    Kokkos::deep_copy(result, result_);
  }
  if (!result.has_overflowed) return result.score;
  const std::uint64_t half = batch.size / 2;
  return run({batch.first, half}) + run({batch.first + half, batch.size - half});
}

}  // namespace lookup
