#include "miniapps/lookup/kokkos/plain.hpp"

namespace lookup {
namespace {

using Samples = KokkosPhases::Samples;

/// Samples are sorted by counting, since Kokkos 3 has no sort by key. This many share a counter.
constexpr int samples_per_key = 8;

Samples make_samples(const std::string& label, std::uint64_t size) {
  return {Kokkos::View<double*>(label + " energies", size),
          Kokkos::View<std::uint8_t*>(label + " materials", size)};
}

int keys_for(std::uint64_t samples) { return static_cast<int>(samples / samples_per_key) + 1; }

/// By a group of materials, and then by the run of the batch that the sample is in, so that threads
/// do not all wait for the same few counters.
struct ByMaterial {
  static constexpr int run = 128;
  int runs;
  int last_group;  ///< takes the materials after it too

  ByMaterial(std::uint64_t samples, int groups)
      : runs(static_cast<int>(samples / run) + 1), last_group(groups - 1) {}

  [[nodiscard]] int keys() const { return (last_group + 1) * runs; }
  KOKKOS_FUNCTION int operator()(const Samples& samples, int i) const {
    const int material = samples.materials(i);
    return (material < last_group ? material : last_group) * runs + i / run;
  }
};

/// By narrow bins, which keep neighbours as close as a full sort would.
struct ByEnergy {
  int bins;

  [[nodiscard]] int keys() const { return bins; }
  KOKKOS_FUNCTION int operator()(const Samples& samples, int i) const {
    return bin_of(samples.energies(i), bins);
  }
};

/// Sorts `part` into the same positions of `to`. With `has_one_material`, only energies are moved.
template <class Key>
void distribute(const Samples& from, const Samples& to, Batch part, bool has_one_material, Key key,
                const Kokkos::View<int*>& all_cursors) {
  const Kokkos::View<int*> cursors = Kokkos::subview(all_cursors, std::pair(0, key.keys()));
  const auto first = static_cast<int>(part.first);
  Kokkos::deep_copy(Kokkos::DefaultExecutionSpace(), cursors, 0);
  Kokkos::parallel_for(
      "lookup::count_keys", range_of(part),
      KOKKOS_LAMBDA(int i) { Kokkos::atomic_add(&cursors(key(from, i)), 1); });
  Kokkos::parallel_scan(
      "lookup::scan_keys", Range(0, key.keys()), KOKKOS_LAMBDA(int k, int& before, bool is_final) {
        const int count = cursors(k);
        if (is_final) cursors(k) = first + before;
        before += count;
      });
  Kokkos::parallel_for(
      "lookup::scatter", range_of(part), KOKKOS_LAMBDA(int i) {
        const int at = Kokkos::atomic_fetch_add(&cursors(key(from, i)), 1);
        to.energies(at) = from.energies(i);
        if (!has_one_material) to.materials(at) = from.materials(i);
      });
}

/// The sum of `term(i)` for i below `size`. Terms are so light that an iteration takes several.
template <class Term>
std::uint64_t sum_of(const std::string& label, std::uint64_t size, const Term& term) {
  constexpr int each = 16;
  const auto end = static_cast<int>(size);
  std::uint64_t total = 0;
  Kokkos::parallel_reduce(
      label, Range(0, (end + each - 1) / each),
      KOKKOS_LAMBDA(int group, std::uint64_t& sum) {
        for (int n = 0; n < each; ++n) sum += group * each + n < end ? term(group * each + n) : 0;
      },
      total);
  return total;
}

}  // namespace

KokkosPhases::KokkosPhases(const Plan& plan)
    : KokkosBackend(plan),
      Phases(plan),
      scores_("scores", plan.event_scores()),
      particle_scores_("particle scores", plan.particle_scores()),
      samples_(make_samples("sample", plan.samples())),
      spare_(make_samples("spare", plan.spare_samples())),
      cursors_("cursors", keys_for(plan.spare_samples()) + material_count) {}

void KokkosPhases::sample(Batch batch) {
  const Samples samples = samples_;
  Kokkos::parallel_for(
      "lookup::sample", range_of({0, batch.size}), KOKKOS_LAMBDA(int i) {
        Random random = event_stream(batch.first + i);
        const Sample sample = draw_sample(random);
        samples.energies(i) = sample.energy;
        samples.materials(i) = static_cast<std::uint8_t>(sample.material);
      });
}

std::uint64_t KokkosPhases::count(int material) {
  const auto materials = samples_.materials;
  return sum_of(
      "lookup::count", size_, KOKKOS_LAMBDA(int i) { return materials(i) == material ? 1 : 0; });
}

void KokkosPhases::move_fuel_to_front() {
  distribute(samples_, spare_, {0, size_}, false, ByMaterial(size_, 2), cursors_);
  std::swap(samples_, spare_);
  end_sort();
}

void KokkosPhases::sort_by_material() {
  distribute(samples_, spare_, {0, size_}, false, ByMaterial(size_, material_count), cursors_);
  std::swap(samples_, spare_);
  end_sort();
}

void KokkosPhases::sort_by_energy(Batch part) {
  distribute(samples_, spare_, part, true, ByEnergy{keys_for(part.size)}, cursors_);
  const std::pair range(part.first, part.first + part.size);
  Kokkos::deep_copy(Kokkos::DefaultExecutionSpace(), Kokkos::subview(samples_.energies, range),
                    Kokkos::subview(spare_.energies, range));
  end_sort();
}

std::uint64_t KokkosPhases::sum_scores() {
  return plan_.work.mode == Mode::event ? sum_of("lookup::sum_scores", size_, scores_)
                                        : sum_of("lookup::sum_scores", size_, particle_scores_);
}

}  // namespace lookup
