// Threads walk along x in strips whose planes stay in the cache, so that each point comes from
// memory once. Rows are done in whole vectors, and the next row is prefetched: a stencil reads from
// more places at a time than the hardware's prefetchers follow.
#include "miniapps/acoustic/openmp/tuned.hpp"

#include <fmt/core.h>

#include <cstring>

#include "miniapps/acoustic/openmp/two_step.hpp"
#include "miniapps/stencil/openmp/denormals.hpp"
#include "miniapps/stencil/openmp/strips.hpp"

namespace acoustic {
namespace {

/// The cache that a strip may fill, as a share of the default.
constexpr std::array cache_shares{1.0, 0.5, 2.0, 0.25, 4.0, 0.125, 0.75, 1.5, 16.0};

template <class Real, int Bytes>
struct Lanes {
  static constexpr int width = Bytes / sizeof(Real);
  using Vector [[gnu::vector_size(Bytes)]] = Real;

  static Vector load(const Real* from) {
    Vector vector;
    std::memcpy(&vector, from, Bytes);
    return vector;
  }
};

/// Whole vectors from `k` up to `end`, which are stored from `to` onwards.
template <class Real, int Bytes, int Radius, Pass Kind>
void sweep_vectors(const Operands<Real>& a, int i, int j, std::int64_t k, int end, Real* to) {
  using L = Lanes<Real, Bytes>;
  const std::int64_t row = a.layout.row;
  const std::int64_t plane = a.layout.plane;
  const std::int64_t next = a.layout.is_flat() ? plane : row;
  const Weights<Real> weights = a.weights;
  const Real* input = a.input + a.layout.offset(i, j, 0);
  const Real* u = Kind == Pass::ot4 ? a.u + a.layout.offset(i, j, 0) : input;
  const Real* c = a.courant + a.layout.offset(i, j, 0);
  const Real* before = a.output + a.layout.offset(i, j, 0);
  const Real* damping_z = a.damping[2];
  const Real damping_xy = Kind == Pass::correction ? 0 : a.damping[0][i] + a.damping[1][j];
  for (; k < end; k += L::width, to += L::width) {
    __builtin_prefetch(input + k + next + Radius * plane);
    __builtin_prefetch(c + k + next);
    __builtin_prefetch(before + k + next);
    if constexpr (Kind == Pass::ot4) __builtin_prefetch(u + k + next);
    typename L::Vector result = laplacian<Radius>(weights, [&](int di, int dj, int dk) {
      return L::load(input + k + di * plane + dj * row + dk);
    });
    if constexpr (Kind == Pass::correction) {
      result = correct<Real>(L::load(u + k), L::load(c + k), result);
    } else {
      result = advance(L::load(u + k), L::load(before + k), L::load(c + k),
                       damping_xy + L::load(damping_z + k), result);
    }
    std::memcpy(to, &result, Bytes);
  }
}

/// A vector that the strip's edge cuts is computed whole, so a point's result does not depend on
/// how the grid is divided. The lanes outside lie in the halo or the padding, and are dropped.
template <class Real, int Bytes, int Radius, Pass Kind>
void sweep_strip(const Operands<Real>& operands, const Box& strip) {
  constexpr int width = Lanes<Real, Bytes>::width;
  const int low = strip.low[2];
  const int high = strip.high[2];
  const int whole_end = stencil::round_down(high, width);
  for (int i = strip.low[0]; i < strip.high[0]; ++i) {
    for (int j = strip.low[1]; j < strip.high[1]; ++j) {
      Real* row = operands.output + operands.layout.offset(i, j, 0);
      for (int k = stencil::round_down(low, width); k < high;) {
        const bool is_cut = k < low || k == whole_end;
        const int end = is_cut ? k + width : whole_end;
        std::array<Real, width> cut;
        sweep_vectors<Real, Bytes, Radius, Kind>(operands, i, j, k, end,
                                                 is_cut ? cut.data() : row + k);
        for (int n = std::max(k, low); is_cut && n < std::min(end, high); ++n) row[n] = cut[n - k];
        k = end;
      }
    }
  }
}

template <class Real, int Radius, Pass Kind>
struct Kernels {
  SIMD_AVX512 static void avx512(const Operands<Real>& operands, const Box& strip) {
    sweep_strip<Real, 64, Radius, Kind>(operands, strip);
  }
  SIMD_AVX2 static void avx2(const Operands<Real>& operands, const Box& strip) {
    sweep_strip<Real, 32, Radius, Kind>(operands, strip);
  }
  SIMD_BASELINE static void baseline(const Operands<Real>& operands, const Box& strip) {
    sweep_strip<Real, 16, Radius, Kind>(operands, strip);
  }
  static auto choose(miniapp::Simd simd) { return miniapp::for_simd(simd, avx512, avx2, baseline); }
};

template <class Real>
auto kernel_for(const Setup<Real>& setup, Pass pass) {
  return with_radius(setup.radius, [&](auto radius) {
    if (pass == Pass::ot2) return Kernels<Real, radius(), Pass::ot2>::choose(setup.simd);
    if (pass == Pass::ot4) return Kernels<Real, radius(), Pass::ot4>::choose(setup.simd);
    return Kernels<Real, radius(), Pass::correction>::choose(setup.simd);
  });
}

}  // namespace

std::vector<std::string> host_tunings() {
  std::vector<std::string> names(cache_shares.size());
  std::ranges::transform(cache_shares, names.begin(), [](double share) {
    return fmt::format("strips that fill {:.0f} KiB of cache",
                       share * stencil::strip_bytes() / 1024);
  });
  return names;
}

template <class Real>
void sweep_tuned_on_host(const Setup<Real>& setup, const Operands<Real>& operands, const Box& box,
                         std::size_t tuning) {
  const auto kernel = kernel_for(setup, operands.pass);
  const double bytes_per_point = (2.0 * setup.radius + 3) * sizeof(Real);
  const stencil::Strips strips(box, bytes_per_point / cache_shares.at(tuning));
#pragma omp parallel
  {
    const stencil::FlushDenormals flush;
#pragma omp for schedule(static) nowait
    for (int n = 0; n < strips.count(); ++n) kernel(operands, strips[n]);
  }
}

template <class Real>
void sweep_twice_on_host(const Setup<Real>& setup, const Operands<Real>& operands, Real* level,
                         const std::function<void(const Box&)>& finish_first, std::size_t tuning) {
  const auto kernel = kernel_for(setup, Pass::ot2);
  Operands<Real> later = operands;
  later.input = later.u = operands.output;
  later.output = level;
  const Box owned = operands.layout.owned();
  const Box made = owned.grown(setup.radius).within(setup.grid);
  const double bytes_per_row = (5.0 * setup.radius + 3) * sizeof(Real) * made.side(2);
  const int rows = std::max(
      static_cast<int>(cache_shares.at(tuning) * stencil::strip_bytes() / bytes_per_row), 8);
  const auto first = [&](const Box& box) {
    {
      const stencil::FlushDenormals flush;
      kernel(operands, box);
    }
    finish_first(box);
  };
  const auto second = [&](const Box& box) {
    const stencil::FlushDenormals flush;
    if (!box.empty()) kernel(later, box);
  };
#pragma omp parallel
  {
    const PairedBlock block(made, owned, setup.radius, omp_get_thread_num(), omp_get_num_threads());
    block.sweep(rows, first, second);
#pragma omp barrier
    block.finish_seams(second);
  }
}

template void sweep_twice_on_host(const Setup<float>&, const Operands<float>&, float*,
                                  const std::function<void(const Box&)>&, std::size_t);
template void sweep_twice_on_host(const Setup<double>&, const Operands<double>&, double*,
                                  const std::function<void(const Box&)>&, std::size_t);
template void sweep_tuned_on_host(const Setup<float>&, const Operands<float>&, const Box&,
                                  std::size_t);
template void sweep_tuned_on_host(const Setup<double>&, const Operands<double>&, const Box&,
                                  std::size_t);

}  // namespace acoustic
