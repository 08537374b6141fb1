// One row of a step on the CPU, for the tuned variants.
#pragma once

#ifdef __x86_64__
#include <emmintrin.h>
#endif

#include "miniapps/heat/backend.hpp"

namespace heat {

/// The same row of three neighbouring planes, from k = 0.
struct Rows {
  const double* before;
  const double* here;
  const double* after;
  std::int64_t stride;  ///< from one j to the next

  static Rows in(const double* field, const Layout& layout, int i, int j) {
    const double* row = field + layout.offset(i, j, 0);
    return {row - layout.plane, row, row + layout.plane, layout.row};
  }
};

/// Stores that go past the cache save reading the lines that they replace. A small grid is better
/// left in the cache for the next step.
inline bool is_worth_streaming(const Layout& layout) {
  return layout.size() * sizeof(double) > (std::size_t{16} << 20U);
}

inline void update_row(double dt, Rows rows, double* next, int k, int end,
                       [[maybe_unused]] bool streams) {
  const auto result = [&](int at) {
    return diffuse(dt, [&](int di, int dj, int dk) {
      if (di != 0) return di < 0 ? rows.before[at] : rows.after[at];
      return rows.here[at + dj * rows.stride + dk];
    });
  };
#ifdef __x86_64__
  if (streams) {
    constexpr int line = 8;  // doubles in a cache line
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

inline void finish_streaming() {
#ifdef __x86_64__
  _mm_sfence();
#endif
}

}  // namespace heat
