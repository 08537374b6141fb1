#include "miniapps/heat/exact.hpp"

#include <cmath>
#include <limits>
#include <numbers>

#include "miniapps/common/world.hpp"

namespace heat {

Mode::Mode(const stencil::Domain& domain, double dt) {
  for (int axis = 0; axis < 3; ++axis) {
    const double angle = std::numbers::pi / (domain.grid[axis] + 1);
    for (int n = domain.owned.low[axis]; n < domain.owned.high[axis]; ++n) {
      sines_[axis].push_back(std::sin(angle * (n + 1)));
    }
    loss_ += 4 * dt * std::pow(std::sin(angle / 2), 2);
    norm_ *= std::sqrt((domain.grid[axis] + 1) / 2.0);
  }
}

double Mode::amplitude(std::uint64_t steps) const {
  return std::pow(1 - loss_, static_cast<double>(steps));
}

double Mode::residual(std::uint64_t step) const { return loss_ * amplitude(step - 1) * norm_; }

double Mode::tolerance(std::uint64_t step) const {
  // Each step adds a few roundings, and no error decays more slowly than this mode.
  const double growth = 1 / std::max(1 - loss_, 1e-6);
  return 16 * std::numeric_limits<double>::epsilon() * static_cast<double>(step + 1) * growth;
}

double Mode::largest_error(stencil::Fields& fields, std::uint64_t steps) const {
  const stencil::Layout& layout = fields.layout();
  const double height = amplitude(steps);
  double largest = 0;
  fields.read(stencil::current, [&](const void* memory) {
#pragma omp parallel for collapse(2) reduction(max : largest)
    for (int i = 0; i < layout.sides[0]; ++i) {
      for (int j = 0; j < layout.sides[1]; ++j) {
        const double* row = static_cast<const double*>(memory) + layout.index(i, j, 0);
        for (int k = 0; k < layout.sides[2]; ++k) {
          const double error = std::abs(row[k] - height * (*this)(i, j, k));
          largest = std::max(largest, std::isnan(error) ? HUGE_VAL : error);
        }
      }
    }
  });
  return miniapp::world::max(largest);
}

}  // namespace heat
