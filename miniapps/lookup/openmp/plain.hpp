// The plain variants and history mode with OpenMP.
#pragma once

#include "miniapps/common/host_array.hpp"
#include "miniapps/lookup/openmp/backend.hpp"
#include "miniapps/lookup/strategies.hpp"

namespace lookup {

/// The phases that need no physics.
// NOLINTNEXTLINE(misc-multiple-inheritance): OpenmpBackend also serves variants without phases
class OpenmpPhases : public OpenmpBackend, public Phases {
 public:
  explicit OpenmpPhases(const Plan& plan);

  std::uint64_t run(Batch batch) override { return run_strategy(batch, *this); }

  void sample(Batch batch) override;
  std::uint64_t count(int material) override;
  void move_fuel_to_front() override;
  void sort_by_material() override;
  void sort_by_energy(Batch part) override;
  std::uint64_t sum_scores() override;

 protected:
  struct Samples {
    explicit Samples(std::uint64_t size) : energies(size), materials(size) {}

    [[nodiscard]] Sample get(std::uint64_t at) const { return {energies[at], materials[at]}; }
    void put(Sample sample, std::uint64_t at) const {
      energies[at] = sample.energy;
      materials[at] = static_cast<std::uint8_t>(sample.material);
    }

    miniapp::HostArray<double> energies;
    miniapp::HostArray<std::uint8_t> materials;
  };

  miniapp::HostArray<std::uint8_t> scores_;
  miniapp::HostArray<std::uint64_t> particle_scores_;
  Samples samples_;

 private:
  template <class BucketOf>
  std::vector<std::uint64_t> distribute(Batch part, int buckets, BucketOf bucket_of);

  Samples spare_;
};

template <class Physics>
class OpenmpPlain final : public OpenmpPhases {
 public:
  template <class Dataset>
  OpenmpPlain(const Plan& plan, const Dataset& data) : OpenmpPhases(plan), physics_{data.view()} {}

  void follow_particles(Batch batch) override {
    const Scorer<Physics> scorer{physics_, probe_};
#pragma omp parallel for schedule(dynamic, 64)
    for (std::uint64_t i = 0; i < batch.size; ++i) {
      particle_scores_[i] = scorer.history(batch.first + i, plan_.work.lookups);
    }
  }

  void sample_and_look_up(Batch batch) override {
    const Scorer<Physics> scorer{physics_, probe_};
#pragma omp parallel for schedule(dynamic, 1024)
    for (std::uint64_t i = 0; i < batch.size; ++i) scores_[i] = scorer.event(batch.first + i);
  }

  void look_up(Batch part, unsigned materials) override {
    const Scorer<Physics> scorer{physics_, probe_};
#pragma omp parallel for schedule(dynamic, 1024)
    for (std::uint64_t i = part.first; i < part.first + part.size; ++i) {
      if ((only(samples_.materials[i]) & materials) != 0)
        scores_[i] = scorer.look_up(samples_.get(i));
    }
  }

 private:
  Physics physics_;
};

}  // namespace lookup
