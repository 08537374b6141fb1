// The slowest mode of the discrete problem: half a sine wave along each axis. Each step multiplies
// it by the same factor, so the answer is known at any size and after any number of steps.
#pragma once

#include <vector>

#include "miniapps/stencil/domain.hpp"
#include "miniapps/stencil/fields.hpp"

namespace heat {

class Mode {
 public:
  Mode(const stencil::Domain& domain, double dt);

  /// At the start, at a point of this rank.
  double operator()(int i, int j, int k) const {
    return sines_[0][i] * sines_[1][j] * sines_[2][k];
  }

  /// The mode's height after that many steps; it starts as 1.
  [[nodiscard]] double amplitude(std::uint64_t steps) const;

  /// The norm of the whole grid at the start.
  [[nodiscard]] double norm() const { return norm_; }

  /// The norm of the change that the step of that number makes.
  [[nodiscard]] double residual(std::uint64_t step) const;

  /// How far rounding can take a result from the mode, as a share of its height before that step.
  [[nodiscard]] double tolerance(std::uint64_t step) const;

  /// The largest difference, on any rank, between the current level and the mode after that many
  /// steps. Infinite if there is a NaN.
  double largest_error(stencil::Fields& fields, std::uint64_t steps) const;

 private:
  std::array<std::vector<double>, 3> sines_;
  double loss_ = 0;  ///< the share that each step takes away
  double norm_ = 1;
};

}  // namespace heat
