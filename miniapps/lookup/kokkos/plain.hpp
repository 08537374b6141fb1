// The plain variants and history mode with Kokkos. Include this only in files that are built with
// sonde_kokkos_library().
#pragma once

#include "miniapps/lookup/kokkos/backend.hpp"
#include "miniapps/lookup/strategies.hpp"

namespace lookup {

inline Range range_of(Batch part) {
  return {static_cast<int>(part.first), static_cast<int>(part.first + part.size)};
}

/// The phases that need no physics. Those with a lambda are public because nvcc demands it.
// NOLINTNEXTLINE(misc-multiple-inheritance): KokkosBackend also serves variant 7
class KokkosPhases : public KokkosBackend, public Phases {
 public:
  explicit KokkosPhases(const Plan& plan);

  std::uint64_t run(Batch batch) override { return run_strategy(batch, *this); }

  void sample(Batch batch) override;
  std::uint64_t count(int material) override;
  void move_fuel_to_front() override;
  void sort_by_material() override;
  void sort_by_energy(Batch part) override;
  std::uint64_t sum_scores() override;

  struct Samples {
    Kokkos::View<double*> energies;
    Kokkos::View<std::uint8_t*> materials;
  };

 protected:
  Kokkos::View<std::uint8_t*> scores_;
  Kokkos::View<std::uint64_t*> particle_scores_;
  Samples samples_;

 private:
  /// A sort waits as Thrust's does on CUDA, or its time would show under the lookups.
  void end_sort() {
    if (!plan_.is_async) wait();
  }

  Samples spare_;
  Kokkos::View<int*> cursors_;
};

template <class Physics>
class KokkosPlain final : public KokkosPhases {
 public:
  template <class Dataset>
  KokkosPlain(const Plan& plan, const Dataset& data) : KokkosPhases(plan), physics_{upload(data)} {}

  void follow_particles(Batch batch) override {
    const Scorer<Physics> scorer{physics_, probe_};
    const auto scores = particle_scores_;
    const std::uint64_t lookups = plan_.work.lookups;
    Kokkos::parallel_for(
        "lookup::history", Unsorted(0, static_cast<int>(batch.size)),
        KOKKOS_LAMBDA(int i) { scores(i) = scorer.history(batch.first + i, lookups); });
  }

  void sample_and_look_up(Batch batch) override {
    const Scorer<Physics> scorer{physics_, probe_};
    const auto scores = scores_;
    Kokkos::parallel_for(
        "lookup::event", Unsorted(0, static_cast<int>(batch.size)),
        KOKKOS_LAMBDA(int i) { scores(i) = scorer.event(batch.first + i); });
  }

  void look_up(Batch part, unsigned wanted) override {
    const Scorer<Physics> scorer{physics_, probe_};
    const auto scores = scores_;
    const Samples samples = samples_;
    Kokkos::parallel_for(
        "lookup::look_up", range_of(part), KOKKOS_LAMBDA(int i) {
          const int material = samples.materials(i);
          if ((only(material) & wanted) != 0)
            scores(i) = scorer.look_up({samples.energies(i), material});
        });
  }

 private:
  using Unsorted = Kokkos::RangePolicy<Kokkos::IndexType<int>,
                                       Kokkos::LaunchBounds<gpu_block, Physics::gpu_blocks>>;

  Physics physics_;
};

}  // namespace lookup
