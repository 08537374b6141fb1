#include "miniapps/acoustic/survey.hpp"

#include <cmath>
#include <numbers>

namespace acoustic {
namespace {

using std::numbers::pi;

constexpr int source_depth = 1;  // in points
constexpr int receiver_depth = 2;
constexpr int sinc_radius = 4;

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

}  // namespace

double source_position(const Problem& problem, int axis) {
  return problem.physical().low[axis] +
         (axis == 2 ? source_depth : (problem.shape[axis] - 1) / 2.0);
}

Box source_nodes(const Problem& problem) {
  const int reach = problem.interpolation == Interpolation::sinc ? sinc_radius : 1;
  Box nodes;
  for (int axis = 0; axis < 3; ++axis) {
    const double position = source_position(problem, axis);
    const auto below = static_cast<int>(position);
    nodes = below == position ? nodes.with(axis, below, below + 1)
                              : nodes.with(axis, below + 1 - reach, below + 1 + reach);
  }
  return nodes;
}

double source_weight(const Problem& problem, const Index3& node) {
  double weight = 1;
  for (int axis = 0; axis < 3; ++axis) {
    const double distance = std::abs(node[axis] - source_position(problem, axis));
    weight *= problem.interpolation == Interpolation::sinc ? windowed_sinc(distance) : 1 - distance;
  }
  return weight;
}

double wavelet(const Problem& problem, std::uint64_t step) {
  constexpr double frequency = 0.010;
  const double phase = pi * frequency * (static_cast<double>(step) * problem.dt - 1 / frequency);
  return (1 - 2 * phase * phase) * std::exp(-phase * phase);
}

Box receiver_nodes(const Problem& problem) {
  const int k = problem.physical().low[2] + receiver_depth;
  return problem.physical().with(2, k, k + 1);
}

}  // namespace acoustic
