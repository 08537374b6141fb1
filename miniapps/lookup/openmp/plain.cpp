#include "miniapps/lookup/openmp/plain.hpp"

#include <algorithm>

#include "miniapps/lookup/openmp/counting_sort.hpp"

namespace lookup {

OpenmpPhases::OpenmpPhases(const Plan& plan)
    : Phases(plan),
      scores_(plan.event_scores()),
      particle_scores_(plan.particle_scores()),
      samples_(plan.samples()),
      spare_(plan.spare_samples()) {}

void OpenmpPhases::sample(Batch batch) {
#pragma omp parallel
  {
    const Batch own = piece_of(batch.size, omp_get_thread_num(), omp_get_num_threads());
    Random random = event_stream(batch.first + own.first);
    for (std::uint64_t i = 0; i < own.size; ++i) samples_.put(draw_sample(random), own.first + i);
  }
}

std::uint64_t OpenmpPhases::count(int material) {
  const std::uint8_t* materials = samples_.materials.data();
  const std::uint64_t size = size_;
  std::uint32_t found = 0;
#pragma omp parallel for simd reduction(+ : found)
  for (std::uint64_t i = 0; i < size; ++i) found += materials[i] == material ? 1 : 0;
  return found;
}

/// Sorts `part` into the same positions of the spare samples.
template <class BucketOf>
std::vector<std::uint64_t> OpenmpPhases::distribute(Batch part, int buckets, BucketOf bucket_of) {
  const auto for_each = [&](Batch piece, auto use) {
    for (std::uint64_t i = 0; i < piece.size; ++i) use(samples_.get(part.first + piece.first + i));
  };
  return counting_sort(
      part.size, buckets, for_each, bucket_of,
      [&](Sample sample, std::uint64_t at) { spare_.put(sample, part.first + at); });
}

void OpenmpPhases::move_fuel_to_front() {
  distribute({0, size_}, 2, [](Sample sample) { return sample.material == fuel ? 0 : 1; });
  std::swap(samples_, spare_);
}

void OpenmpPhases::sort_by_material() {
  distribute({0, size_}, material_count, [](Sample sample) { return sample.material; });
  std::swap(samples_, spare_);
}

void OpenmpPhases::sort_by_energy(Batch part) {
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

std::uint64_t OpenmpPhases::sum_scores() {
  const auto sum = [](const auto* scores, std::uint64_t size) {
    std::uint64_t total = 0;
#pragma omp parallel for reduction(+ : total)
    for (std::uint64_t i = 0; i < size; ++i) total += scores[i];
    return total;
  };
  return plan_.work.mode == Mode::event ? sum(scores_.data(), size_)
                                        : sum(particle_scores_.data(), size_);
}

}  // namespace lookup
