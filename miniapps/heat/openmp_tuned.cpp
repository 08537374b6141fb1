// The tuned variant on the CPU. Threads walk along x in strips that are narrow enough for three of
// their planes to stay in the core's cache, so that each point comes from memory once. Results go
// past the cache, which saves reading the lines that they replace.
#include <omp.h>

#ifdef __x86_64__
#include <emmintrin.h>
#endif

#include "miniapps/heat/backend.hpp"
#include "miniapps/stencil/openmp/strips.hpp"

namespace heat {
namespace {

constexpr int line = 8;  // doubles in a cache line

template <bool Streams>
inline void update_row(const Layout& layout, double dt, const double* u, double* next, int k,
                       int end) {
  const auto result = [&](int at) { return diffuse(dt, stencil::around(u + at, layout)); };
#ifdef __x86_64__
  if constexpr (Streams) {
    for (; k < end && k % line != 0; ++k) next[k] = result(k);
    for (; k + line <= end; k += line) {
      alignas(64) std::array<double, line> results;
#pragma omp simd
      for (int n = 0; n < line; ++n) results[n] = result(k + n);
      for (int n = 0; n < line; n += 2) _mm_stream_pd(next + k + n, _mm_load_pd(&results[n]));
    }
  }
#endif
#pragma omp simd
  for (int at = k; at < end; ++at) next[at] = result(at);
}

inline void update_strip(const Setup& setup, const double* u, double* next, const Box& strip) {
  const Layout layout = setup.plan.layout;
  // A small grid is better left in the cache for the next step.
  const bool streams = layout.size() * sizeof(double) > (std::size_t{16} << 20U);
  for (int i = strip.low[0]; i < strip.high[0]; ++i) {
    for (int j = strip.low[1]; j < strip.high[1]; ++j) {
      const std::int64_t row = layout.offset(i, j, 0);
      if (streams) {
        update_row<true>(layout, setup.dt, u + row, next + row, strip.low[2], strip.high[2]);
      } else {
        update_row<false>(layout, setup.dt, u + row, next + row, strip.low[2], strip.high[2]);
      }
    }
  }
#ifdef __x86_64__
  _mm_sfence();
#endif
}

SIMD_AVX512 void strip_avx512(const Setup& setup, const double* u, double* next, const Box& strip) {
  update_strip(setup, u, next, strip);
}

SIMD_AVX2 void strip_avx2(const Setup& setup, const double* u, double* next, const Box& strip) {
  update_strip(setup, u, next, strip);
}

SIMD_BASELINE void strip_baseline(const Setup& setup, const double* u, double* next,
                                  const Box& strip) {
  update_strip(setup, u, next, strip);
}

}  // namespace

void update_tuned_on_host(const Setup& setup, const double* u, double* next, const Box& box) {
  const auto kernel = miniapp::for_simd(setup.simd, strip_avx512, strip_avx2, strip_baseline);
  const stencil::Strips strips(box, 3 * sizeof(double));
#pragma omp parallel for schedule(static)
  for (int n = 0; n < strips.count(); ++n) kernel(setup, u, next, strips[n]);
}

}  // namespace heat
