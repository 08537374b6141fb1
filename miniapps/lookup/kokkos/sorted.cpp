#include "miniapps/lookup/kokkos/sorted.hpp"

#include <sonde/sonde.hpp>

namespace lookup {
namespace {

using miniapp::kokkos::is_on_host;

Buckets buckets_for(std::uint64_t lookups) {
  return {lookups, mean_size_for(SampleStore::capacity)};
}

/// An iteration draws a run of samples, since finding its place in the stream costs as much as ten.
struct Sampling {
  static constexpr int run = is_on_host ? 1024 : 32;
  static constexpr int at_once = 8;  ///< atomics that are under way together

  Batch batch;
  SampleStore store;

  KOKKOS_FUNCTION void operator()(int number) const {
    const std::uint64_t first = std::uint64_t{1} * number * run;
    Random random = event_stream(batch.first + first);
    for (std::uint64_t next = first; next < std::min(first + run, batch.size); next += at_once) {
      std::array<double, at_once> energies{};
      std::array<int, at_once> buckets{};
      std::array<int, at_once> places{};
      UNROLL
      for (int n = 0; n < at_once; ++n) {
        const Sample sample = draw_sample(random);
        energies[n] = sample.energy;
        buckets[n] = store.buckets.of(sample);
        places[n] = next + n < batch.size ? Kokkos::atomic_fetch_add(&store.arrivals(buckets[n]), 1)
                                          : SampleStore::capacity;
      }
      UNROLL
      for (int n = 0; n < at_once; ++n) {
        if (places[n] < SampleStore::capacity)
          store.energies_of(buckets[n])[places[n]] = energies[n];
      }
    }
  }
};

/// A team sorts a bucket by counting into bins of about one energy, and then by ranking each energy
/// among those of its bin.
struct Sorting {
  static constexpr int threads = is_on_host ? 1 : 256;
  static constexpr int bins = 2048;
  static constexpr int bins_in_run = 8;

  struct Memory {
    std::array<double, SampleStore::capacity> binned;
    std::array<int, bins> ends;  ///< first the count of each bin, then its start, and last its end
  };

  SampleStore store;

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const int bucket = team.league_rank();
    const int size = store.arrivals(bucket);
    if (size > SampleStore::capacity) return void(store.result->has_overflowed = true);
    auto& memory = miniapp::kokkos::scratch_of<Memory>(team);
    double* const energies = store.energies_of(bucket);
    const Buckets::Ruler ruler = store.buckets.ruler(bucket, bins);
    const auto for_each = [&](int count, auto visit) {
      Kokkos::parallel_for(Kokkos::TeamThreadRange(team, count), visit);
      team.team_barrier();
    };
    const auto take_place = [&](double energy) {
      int& end = memory.ends[ruler.bin(energy)];
      return threads == 1 ? end++ : Kokkos::atomic_fetch_add(&end, 1);
    };

    for_each(bins, [&](int bin) { memory.ends[bin] = 0; });
    for_each(size, [&](int at) { take_place(energies[at]); });
    Kokkos::parallel_scan(Kokkos::TeamThreadRange(team, bins / bins_in_run),
                          [&](int run, int& before, bool is_final) {
                            for (int bin = run * bins_in_run; bin < (run + 1) * bins_in_run;
                                 ++bin) {
                              const int count = memory.ends[bin];
                              if (is_final) memory.ends[bin] = before;
                              before += count;
                            }
                          });
    team.team_barrier();
    for_each(size, [&](int at) {
      const double energy = energies[at];
      memory.binned[take_place(energy)] = energy;
    });
    for_each(size, [&](int at) {
      const double energy = memory.binned[at];
      const int bin = ruler.bin(energy);
      int place = bin > 0 ? memory.ends[bin - 1] : 0;
      NO_UNROLL
      for (int other = place; other < memory.ends[bin]; ++other) {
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
      energies_("energies", std::size_t{SampleStore::capacity} * buckets_for(plan.batch).count()),
      counters_("counters", std::size_t{SampleStore::spacing} * buckets_for(plan.batch).count()),
      result_("result") {}

std::uint64_t KokkosSorted::run(Batch batch) {  // NOLINT(misc-no-recursion): the batch halves
  const SampleStore store{buckets_for(batch.size), energies_.data(), counters_.data(),
                          result_.data(), probe_};
  {
    SONDE_SCOPE("sampling_kernel");
    const Kokkos::DefaultExecutionSpace space;
    Kokkos::deep_copy(space, counters_, 0);
    Kokkos::deep_copy(space, result_, SampleStore::Result{});
    const auto runs = static_cast<int>((batch.size + Sampling::run - 1) / Sampling::run);
    Kokkos::parallel_for("lookup::sample_into_buckets", Range(0, runs), Sampling{batch, store});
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
  SampleStore::Result result{};
  {
    SONDE_SCOPE("verification");
    Kokkos::deep_copy(result, result_);
  }
  if (!result.has_overflowed) return result.score;
  const std::uint64_t half = batch.size / 2;
  return run({batch.first, half}) + run({batch.first + half, batch.size - half});
}

}  // namespace lookup
