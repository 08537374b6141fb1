// The OpenMP backend: the phases of variants 0 to 6 and of history mode.
#include "miniapps/xsbench/backend.hpp"

#include <algorithm>

#include "miniapps/xsbench/openmp/counting_sort.hpp"
#include "miniapps/xsbench/openmp/tuned.hpp"
#include "miniapps/xsbench/strategies.hpp"

namespace xsbench {
namespace {

using miniapp::HostArray;

struct Samples {
  explicit Samples(std::uint64_t size) : energies(size), materials(size) {}

  [[nodiscard]] Sample get(std::uint64_t at) const { return {energies[at], materials[at]}; }
  void put(Sample sample, std::uint64_t at) const {
    energies[at] = sample.energy;
    materials[at] = static_cast<std::uint8_t>(sample.material);
  }

  HostArray<double> energies;
  HostArray<std::uint8_t> materials;
};

class OpenmpPhases final : public Phases {
 public:
  OpenmpPhases(const Setup& setup, int strategy, const DataView& data, const Probe& probe)
      : data_(data),
        probe_(probe),
        grid_(setup.method.grid),
        lookups_per_particle_(setup.problem.lookups),
        scores_(setup.problem.mode == Mode::event ? setup.method.batch : 0),
        particle_scores_(setup.problem.mode == Mode::history ? setup.method.batch : 0),
        samples_(strategy >= 1 ? setup.method.batch : 0),
        spare_(strategy >= 4 ? setup.method.batch : 0) {}

  void follow_particles(Batch batch) override {
    size_ = batch.size;
    with_grid(grid_, [&](auto grid) {
#pragma omp parallel for schedule(dynamic, 64)
      for (std::uint64_t i = 0; i < batch.size; ++i) {
        particle_scores_[i] =
            run_history<grid()>(data_, batch.first + i, lookups_per_particle_, probe_);
      }
    });
  }

  void sample_and_look_up(Batch batch) override {
    size_ = batch.size;
    with_grid(grid_, [&](auto grid) {
#pragma omp parallel for schedule(dynamic, 1024)
      for (std::uint64_t i = 0; i < batch.size; ++i) {
        Random random = event_stream(batch.first + i);
        scores_[i] = xsbench::look_up<grid()>(data_, draw_sample(random), probe_);
      }
    });
  }

  void sample(Batch batch) override {
    size_ = batch.size;
#pragma omp parallel
    {
      const Batch own = piece_of(batch.size, omp_get_thread_num(), omp_get_num_threads());
      Random random = event_stream(batch.first + own.first);
      for (std::uint64_t i = 0; i < own.size; ++i) samples_.put(draw_sample(random), own.first + i);
    }
  }

  std::uint64_t count(int material) override {
    const std::uint8_t* materials = samples_.materials.data();
    const std::uint64_t size = size_;
    std::uint32_t found = 0;
#pragma omp parallel for simd reduction(+ : found)
    for (std::uint64_t i = 0; i < size; ++i) found += materials[i] == material ? 1 : 0;
    return found;
  }

  void move_fuel_to_front() override {
    distribute({0, size_}, 2, [](Sample sample) { return sample.material == fuel ? 0 : 1; });
    std::swap(samples_, spare_);
  }

  void sort_by_material() override {
    distribute({0, size_}, material_count, [](Sample sample) { return sample.material; });
    std::swap(samples_, spare_);
  }

  void sort_by_energy(Batch part) override {
    constexpr int bins = 1024;
    const auto starts =
        distribute(part, bins, [](Sample sample) { return bin_of(sample.energy, bins); });
    double* binned = &spare_.energies[part.first];
#pragma omp parallel for schedule(dynamic, 8)
    for (int bin = 0; bin < bins; ++bin) {
      std::sort(binned + starts[bin], binned + starts[bin + 1]);
      std::copy(binned + starts[bin], binned + starts[bin + 1],
                &samples_.energies[part.first] + starts[bin]);
    }
  }

  void look_up(Batch part, unsigned materials) override {
    with_grid(grid_, [&](auto grid) {
#pragma omp parallel for schedule(dynamic, 1024)
      for (std::uint64_t i = part.first; i < part.first + part.size; ++i) {
        if ((only(samples_.materials[i]) & materials) == 0) continue;
        scores_[i] = xsbench::look_up<grid()>(data_, samples_.get(i), probe_);
      }
    });
  }

  std::uint64_t sum_scores() override {
    return scores_.size() > 0 ? sum(scores_.data()) : sum(particle_scores_.data());
  }

 private:
  /// Sorts `part` into the same positions of the spare samples.
  template <class BucketOf>
  std::vector<std::uint64_t> distribute(Batch part, int buckets, BucketOf bucket_of) {
    const auto for_each = [&](Batch piece, auto use) {
      for (std::uint64_t i = 0; i < piece.size; ++i)
        use(samples_.get(part.first + piece.first + i));
    };
    return counting_sort(
        part.size, buckets, for_each, bucket_of,
        [&](Sample sample, std::uint64_t at) { spare_.put(sample, part.first + at); });
  }

  template <class Score>
  std::uint64_t sum(const Score* scores) const {
    std::uint64_t total = 0;
#pragma omp parallel for reduction(+ : total)
    for (std::uint64_t i = 0; i < size_; ++i) total += scores[i];
    return total;
  }

  DataView data_;
  const Probe& probe_;
  Grid grid_;
  std::uint64_t lookups_per_particle_;
  std::uint64_t size_ = 0;  ///< of the current batch
  HostArray<std::uint8_t> scores_;
  HostArray<std::uint64_t> particle_scores_;
  Samples samples_;
  Samples spare_;
};

class OpenmpBackend final : public Backend {
 public:
  // XSBench's OpenMP version calls the fully sorted strategy -k 1, and job scripts rely on that.
  OpenmpBackend(const Setup& setup, const Dataset& data)
      : mode_(setup.problem.mode), strategy_(setup.method.variant == 1 ? 6 : setup.method.variant) {
    if (strategy_ == tuned_variant) {
      tuned_ = std::make_unique<OpenmpTuned>(setup.method, data.view());
    } else {
      phases_ = std::make_unique<OpenmpPhases>(setup, strategy_, data.view(), probe_);
    }
  }

  void wait() override {}

  std::uint64_t run(Batch batch) override {
    return tuned_ ? tuned_->run(batch, probe_) : run_strategy(*phases_, mode_, strategy_, batch);
  }

  void watch(Watch watch) override {
    slots_.resize(watch.capacity);
    seen_ = 0;
    probe_ = {watch, slots_.data(), &seen_};
  }

  std::vector<Observation> observations() override {
    return {slots_.data(), slots_.data() + std::min<std::size_t>(seen_, slots_.size())};
  }

 private:
  Mode mode_;
  int strategy_;
  std::vector<Observation> slots_;
  unsigned long long seen_ = 0;
  Probe probe_;
  std::unique_ptr<OpenmpPhases> phases_;
  std::unique_ptr<OpenmpTuned> tuned_;
};

}  // namespace

std::unique_ptr<Backend> make_openmp_backend(const Setup& setup, const Dataset& data) {
  return std::make_unique<OpenmpBackend>(setup, data);
}

}  // namespace xsbench
