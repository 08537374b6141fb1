// The tuned variants on the CPU. Threads walk along x in strips that are narrow enough for a few of
// their planes to stay in the core's cache, so that each point comes from memory once.
#include "miniapps/heat/rows.hpp"
#include "miniapps/stencil/openmp/strips.hpp"

namespace heat {
namespace {

inline void step_once(const Setup& setup, const double* u, double* next, const Box& strip) {
  const Layout layout = setup.plan.layout;
  for (int i = strip.low[0]; i < strip.high[0]; ++i) {
    for (int j = strip.low[1]; j < strip.high[1]; ++j) {
      update_row(setup.dt, Rows::in(u, layout, i, j), next + layout.offset(i, j, 0), strip.low[2],
                 strip.high[2], is_worth_streaming(layout));
    }
  }
}

/// The level between is made one plane ahead of the result, and only three planes of it are kept.
inline void step_twice(const Setup& setup, const double* u, double* next, const Box& strip) {
  const Layout layout = setup.plan.layout;
  const Box needed = strip.grown(1);
  const Box made = needed.within(setup.grid);  // the rest of it is zero
  constexpr std::int64_t line = 64 / sizeof(double);
  const std::int64_t plane = std::int64_t{needed.side(1) | 1} * layout.row;
  thread_local std::vector<double> memory;
  memory.assign(3 * plane + 2 * line, 0);
  double* const aligned =
      memory.data() + 2 * line - reinterpret_cast<std::uintptr_t>(memory.data()) / 8 % line;
  const auto between = [&](int i, int j) {
    return aligned + (i + 3) % 3 * plane + std::int64_t{j - needed.low[1]} * layout.row;
  };

  for (int i = made.low[0]; i < needed.high[0]; ++i) {
    for (int j = needed.low[1]; j < needed.high[1]; ++j) {
      if (made.contains(i, j, made.low[2])) {
        update_row(setup.dt, Rows::in(u, layout, i, j), between(i, j), made.low[2], made.high[2],
                   false);
      } else {
        std::fill(between(i, j) + made.low[2], between(i, j) + made.high[2], 0);
      }
      if (!strip.contains(i - 1, j, strip.low[2])) continue;
      update_row(setup.dt, {between(i - 2, j), between(i - 1, j), between(i, j), layout.row},
                 next + layout.offset(i - 1, j, 0), strip.low[2], strip.high[2],
                 is_worth_streaming(layout));
    }
  }
}

using Kernel = void(const Setup& setup, const double* u, double* next, const Box& strip);

template <Kernel kernel>
SIMD_AVX512 void with_avx512(const Setup& setup, const double* u, double* next, const Box& strip) {
  kernel(setup, u, next, strip);
}

template <Kernel kernel>
SIMD_AVX2 void with_avx2(const Setup& setup, const double* u, double* next, const Box& strip) {
  kernel(setup, u, next, strip);
}

template <Kernel kernel>
SIMD_BASELINE void with_baseline(const Setup& setup, const double* u, double* next,
                                 const Box& strip) {
  kernel(setup, u, next, strip);
}

template <Kernel kernel>
void on_strips(const Setup& setup, const double* u, double* next, const Box& box, int planes) {
  const auto chosen =
      miniapp::for_simd(setup.simd, with_avx512<kernel>, with_avx2<kernel>, with_baseline<kernel>);
  const stencil::Strips strips(box, planes * double{sizeof(double)});
#pragma omp parallel for schedule(static)
  for (int n = 0; n < strips.count(); ++n) {
    chosen(setup, u, next, strips[n]);
    finish_streaming();
  }
}

}  // namespace

void update_tuned_on_host(const Setup& setup, const double* u, double* next, const Box& box) {
  on_strips<step_once>(setup, u, next, box, 3);
}

void update_twice_on_host(const Setup& setup, const double* u, double* next, const Box& box) {
  on_strips<step_twice>(setup, u, next, box, 6);
}

}  // namespace heat
