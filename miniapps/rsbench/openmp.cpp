#include "miniapps/lookup/openmp/plain.hpp"
#include "miniapps/lookup/openmp/sorted.hpp"
#include "miniapps/rsbench/backend.hpp"
#include "miniapps/rsbench/tuned.hpp"

namespace rsbench {
namespace {

template <bool HasDoppler>
struct Sweeps {
  using Energies = std::span<const double>;
  static constexpr std::size_t group = 32;
  static_assert(group <= sweep_padding);

  static std::uint64_t sweep(const SortedView& data, int material, Energies energies,
                             const Probe& probe) {
    std::uint64_t score = 0;
    for (std::size_t first = 0; first < energies.size(); first += group) {
      std::array<double, group> own{};
      std::copy_n(energies.data() + first, group, own.begin());
      Neighbours<group, HasDoppler> lookups(own);
      lookups.add_material(data, material);
      for (int n = 0; n < static_cast<int>(std::min(group, energies.size() - first)); ++n) {
        score += score_of(lookups.xs(n), rules);
        probe.observe({own[n], material}, lookups.xs(n));
      }
    }
    return score;
  }

  SIMD_AVX512 static std::uint64_t avx512(const SortedView& data, int material, Energies energies,
                                          const Probe& probe) {
    return sweep(data, material, energies, probe);
  }
  SIMD_AVX2 static std::uint64_t avx2(const SortedView& data, int material, Energies energies,
                                      const Probe& probe) {
    return sweep(data, material, energies, probe);
  }
  SIMD_BASELINE static std::uint64_t baseline(const SortedView& data, int material,
                                              Energies energies, const Probe& probe) {
    return sweep(data, material, energies, probe);
  }
  static auto choose(miniapp::Simd simd) { return miniapp::for_simd(simd, avx512, avx2, baseline); }
};

}  // namespace

std::unique_ptr<Backend> make_openmp_backend(const Plan& plan, const Dataset& data,
                                             miniapp::Simd simd) {
  if (plan.strategy != tuned_variant) return make_plain<OpenmpPlain>(plan, data);
  const auto sweep =
      data.problem.has_doppler ? Sweeps<true>::choose(simd) : Sweeps<false>::choose(simd);
  const auto poles = std::make_shared<const SortedPoles>(data);
  return std::make_unique<OpenmpSorted>(plan, [=](int material, auto energies, const Probe& probe) {
    return sweep(poles->view(), material, energies, probe);
  });
}

}  // namespace rsbench
