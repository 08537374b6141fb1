// The order in which a thread takes two steps in place. The second follows the first at a distance
// of the radius, along x within a strip and along y from strip to strip. So it finds its data in
// the cache, and overwrites only points that the first step has done with. No point is computed
// twice.
#pragma once

#include "miniapps/stencil/grid.hpp"

namespace acoustic {

/// One thread's part of a pair of steps.
class PairedBlock {
 public:
  using Box = stencil::Box;

  /// The first step is taken in `made`, and the second in `owned`.
  PairedBlock(const Box& made, const Box& owned, int radius, int thread, int threads)
      : radius_(radius) {
    int along_x = 1;  // with the least area of seams
    const auto seams = [&](int parts) {
      return (parts - 1) * made.side(1) + (threads / parts - 1) * made.side(0);
    };
    for (int parts = 2; parts <= threads; ++parts) {
      if (threads % parts == 0 && seams(parts) <= seams(along_x)) along_x = parts;
    }
    const int along_y = threads / along_x;
    first_ = made.part(0, thread / along_y, along_x).part(1, thread % along_y, along_y);
    second_ = inner_ = first_.within(owned);
    for (const int axis : {0, 1}) {
      const int low = first_.low[axis] + (first_.low[axis] > made.low[axis] ? radius : 0);
      const int high = first_.high[axis] - (first_.high[axis] < made.high[axis] ? radius : 0);
      inner_ = inner_.within(inner_.with(axis, low, high));
    }
  }

  /// Calls `first(box)` and `second(box)` for parts of planes, of about `rows` rows.
  void sweep(int rows, auto first, auto second) const {
    if (first_.empty()) return;
    const int strips = stencil::divide_up(first_.side(1), rows);
    for (int number = 0; number < strips; ++number) {
      const Box strip = first_.part(1, number, strips);
      const int end = strip.high[1] - (number + 1 < strips ? radius_ : 0);
      const Box behind = inner_.within(strip.with(1, strip.low[1] - radius_, end));
      for (int i = strip.low[0]; i < strip.high[0] + radius_; ++i) {
        if (i < strip.high[0]) first(strip.with(0, i, i + 1));
        const Box plane = behind.within(behind.with(0, i - radius_, i - radius_ + 1));
        if (!plane.empty()) second(plane);
      }
    }
  }

  /// The rest of the second step, along the other threads' blocks, once they have all swept.
  void finish_seams(auto second) const {
    if (inner_.empty()) return second(second_);
    Box rest = second_;
    for (const int axis : {0, 1}) {
      second(rest.with(axis, rest.low[axis], inner_.low[axis]));
      second(rest.with(axis, inner_.high[axis], rest.high[axis]));
      rest = rest.with(axis, inner_.low[axis], inner_.high[axis]);
    }
  }

 private:
  int radius_;
  Box first_;
  Box second_;
  Box inner_;  ///< of that, what needs nothing of other threads
};

}  // namespace acoustic
