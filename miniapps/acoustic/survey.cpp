#include "miniapps/acoustic/survey.hpp"

#include <fmt/core.h>

#include <cmath>
#include <numbers>

namespace acoustic {
namespace {

using std::numbers::pi;

constexpr int source_depth = 1;  // in points
constexpr int receiver_depth = 2;
constexpr int sinc_radius = widest_spread / 2;

/// The modified Bessel function I0, by its series.
double bessel(double x) {
  double sum = 1;
  double term = 1;
  for (int n = 1; n < 30; ++n) sum += term *= x * x / (4.0 * n * n);
  return sum;
}

/// A sinc under a Kaiser window.
double windowed_sinc(double distance) {
  constexpr double shape = 4.14;
  if (distance == 0) return 1;
  const double window = bessel(shape * std::sqrt(1 - std::pow(distance / sinc_radius, 2)));
  return window / bessel(shape) * std::sin(pi * distance) / (pi * distance);
}

/// In points from the first physical one. Rounding must not move a place off its node.
double index_of(const Problem& problem, const Point& place, int axis) {
  const double index = (place[axis] - problem.origin[axis]) / problem.spacing[axis];
  const double slack = 1e-10 + 1e-15 * std::abs(place[axis]) / problem.spacing[axis];
  const double half = std::round(2 * index) / 2;
  return std::abs(index - half) <= slack ? half : index;
}

Point place_of(const Problem& problem, const Point& indices) {
  Point place{};
  for (const int axis : problem.axes())
    place[axis] = problem.origin[axis] + indices[axis] * problem.spacing[axis];
  return place;
}

}  // namespace

Point source_of(const Problem& problem, std::size_t shot) {
  if (!problem.survey.sources.empty()) return problem.survey.sources[shot];
  return place_of(problem,
                  {(problem.shape[0] - 1) / 2.0, (problem.shape[1] - 1) / 2.0, source_depth});
}

bool coincide(const Problem& problem, const Point& first, const Point& second) {
  return std::ranges::all_of(problem.axes(), [&](int axis) {
    return index_of(problem, first, axis) == index_of(problem, second, axis);
  });
}

std::string why_outside(const Problem& problem, const Point& place) {
  constexpr double slack = 1e-3;  // for places that were written with few digits
  for (const int axis : problem.axes()) {
    const double index = index_of(problem, place, axis);
    const int last = problem.shape[axis] - 1;
    if (index >= -slack && index <= last + slack) continue;
    return fmt::format(
        "{0} = {1:.10g} m is outside the model, whose {0} is from {2:.10g} to {3:.10g} m{4}",
        axis_names[axis], place[axis], problem.origin[axis],
        problem.origin[axis] + last * problem.spacing[axis],
        axis == 2 && index < 0 ? "; z is depth, and counts downwards" : "");
  }
  return "";
}

template <class Real>
Spread<Real> spread_of(const Problem& problem, const stencil::Domain& domain, const Point& place) {
  const bool is_sinc = problem.interpolation == Interpolation::sinc;
  const int reach = is_sinc ? sinc_radius : 1;
  Spread<Real> spread{};
  for (int axis = 0; axis < 3; ++axis) {
    const double index = problem.physical().low[axis] + index_of(problem, place, axis);
    const auto below = static_cast<int>(std::floor(index));
    const int offset = domain.owned.low[axis];
    const int from = std::max(below == index ? below : below + 1 - reach, offset);
    const int to = std::min(below + 1 + (below == index ? 0 : reach), domain.owned.high[axis]);
    spread.nodes = spread.nodes.with(axis, from - offset, to - offset);
    for (int node = from; node < to; ++node) {
      const double distance = std::abs(node - index);
      spread.weights[axis][node - from] =
          static_cast<Real>(is_sinc ? windowed_sinc(distance) : 1 - distance);
    }
  }
  if (spread.nodes.empty()) spread.nodes = {};
  return spread;
}

template Spread<float> spread_of(const Problem&, const stencil::Domain&, const Point&);
template Spread<double> spread_of(const Problem&, const stencil::Domain&, const Point&);

Box receiver_nodes(const Problem& problem) {
  const int k = problem.physical().low[2] + receiver_depth;
  return problem.physical().with(2, k, k + 1);
}

Box receiver_numbers(const Problem& problem) {
  const auto listed = static_cast<int>(problem.survey.receivers.size());
  return {{}, listed > 0 ? Index3{listed, 1, 1} : Index3{problem.shape[0], problem.shape[1], 1}};
}

Point receiver_at(const Problem& problem, int i, int j) {
  if (!problem.survey.receivers.empty()) return problem.survey.receivers[i];
  return place_of(problem, {static_cast<double>(i), static_cast<double>(j), receiver_depth});
}

}  // namespace acoustic
