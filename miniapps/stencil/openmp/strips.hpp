// Cache blocking: a box cut into strips of whole rows, each of which one thread walks along x.
#pragma once

#include <omp.h>
#include <unistd.h>

#include "miniapps/stencil/grid.hpp"

namespace stencil {

/// The cache that a thread should fill. AMD's third level is quick enough, and long strips are
/// worth more there; elsewhere it is a part of the second level, which two threads may share.
inline double strip_bytes() {
#ifdef __x86_64__
  if (__builtin_cpu_is("amd")) return 3 << 20;
#endif
  static const long second_level = std::max(::sysconf(_SC_LEVEL2_CACHE_SIZE), 1L << 20U);
  return 0.4 * static_cast<double>(second_level);
}

class Strips {
 public:
  /// Each point of a strip's face keeps `bytes` in the cache. Where the box is large enough, there
  /// are equally many for each thread, and consecutive ones lie in the same planes, whose pages
  /// that thread touched first.
  Strips(const Box& box, double bytes) : box_(box) {
    const int rows = std::max(static_cast<int>(strip_bytes() / bytes / box.side(2)), 4);
    const int threads = omp_get_max_threads();
    along_x_ = std::clamp(box.side(0) / shortest, 1, threads);
    while (threads % along_x_ != 0) --along_x_;
    along_y_ = std::min(round_up(divide_up(box.side(1), rows), threads / along_x_), box.side(1));
  }

  [[nodiscard]] int count() const { return along_x_ * along_y_; }

  Box operator[](int n) const {
    return box_.part(0, n / along_y_, along_x_).part(1, n % along_y_, along_y_);
  }

 private:
  /// Each strip reads planes beyond its ends, so it should be long.
  static constexpr int shortest = 48;

  Box box_;
  int along_x_;
  int along_y_;
};

}  // namespace stencil
