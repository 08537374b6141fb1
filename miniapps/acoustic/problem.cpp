#include "miniapps/acoustic/problem.hpp"

#include <fmt/core.h>

#include <charconv>
#include <cmath>
#include <numbers>

#include "miniapps/common/errors.hpp"
#include "miniapps/stencil/options.hpp"

namespace acoustic {
namespace {

constexpr double default_end_time = 1250;

/// The dt at which the shortest wave that weights of this radius can carry stops being stable.
double critical_dt(int radius, double spacing, double max_velocity) {
  const std::vector<double> weights = derivative_weights(radius);
  double sum = -std::abs(weights[0]);
  for (const double weight : weights) sum += 2 * std::abs(weight);
  return std::sqrt(4 / (3 * sum)) * spacing / max_velocity;
}

double to_four_digits(double number) {
  const std::string text = fmt::format("{:.3e}", number);
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

/// To six digits, so that a bound that is printed is itself allowed.
double rounded_down(double number) {
  const double scale = std::pow(10, 5 - std::floor(std::log10(number)));
  return std::floor(number * scale) / scale;
}

/// As Devito has it, in the working precision.
template <class Real>
double samples_until(double end_time, double dt) {
  return std::ceil((static_cast<Real>(end_time) + static_cast<Real>(dt)) / static_cast<Real>(dt));
}

}  // namespace

Box Problem::physical() const {
  const Index3 low{absorbing, absorbing, has_free_surface ? 0 : absorbing};
  return {low, {low[0] + shape[0], low[1] + shape[1], low[2] + shape[2]}};
}

Index3 Problem::padded() const { return physical().grown(absorbing).high; }

stencil::Footprint Problem::footprint() const {
  return scheme == Scheme::ot4 ? stencil::Footprint{2 * radius(), true}
                               : stencil::Footprint{radius(), false};
}

std::vector<double> derivative_weights(int radius) {
  std::vector<double> weights(radius + 1);
  double ratio = -1;  // of (-1)^(k+1) r!^2 to (r-k)! (r+k)!
  for (int k = 1; k <= radius; ++k) {
    ratio *= -static_cast<double>(radius - k + 1) / (radius + k);
    weights[k] = 2 * ratio / (k * k);
    weights[0] -= 2 * weights[k];
  }
  return weights;
}

double stability_bound(const Problem& problem, double max_velocity) {
  // OT4 is stable up to sqrt(3) times this, and takes steps of 1.73 dt.
  return critical_dt(problem.radius(), problem.spacing, max_velocity);
}

void settle_time_axis(Problem& problem, double max_velocity, std::optional<double> dt,
                      std::optional<double> end_time, std::optional<std::uint64_t> steps) {
  const double bound = stability_bound(problem, max_velocity);
  if (dt && *dt > bound) {
    throw miniapp::BadInput(fmt::format(
        "--dt: {} ms is above the stability bound of {:.6g} ms for order {}, a spacing of {} m and "
        "{} km/s",
        *dt, rounded_down(bound), problem.order, problem.spacing, max_velocity));
  }
  // Devito takes the order for the radius here, which errs on the safe side.
  problem.dt =
      dt.value_or(to_four_digits(critical_dt(problem.order, problem.spacing, max_velocity)));
  const bool is_single = problem.precision == Precision::float32;
  if (is_single) problem.dt = static_cast<float>(problem.dt);

  const double end = end_time.value_or(0) > 0 ? *end_time : default_end_time;
  const double samples =
      is_single ? samples_until<float>(end, problem.dt) : samples_until<double>(end, problem.dt);
  if (!steps && !(samples >= 3 && samples - 2 <= stencil::max_steps)) {
    throw miniapp::BadInput(
        fmt::format("--tn: {} ms in steps of {:.4g} ms is {} steps; there must be 1 to {}", end,
                    problem.dt, std::max(samples - 2, 0.0), stencil::max_steps));
  }
  problem.steps = steps ? *steps : static_cast<std::uint64_t>(samples) - 2;
}

double damping_at(const Problem& problem, int axis, int index) {
  const Box physical = problem.physical();
  const int beyond = std::max(physical.low[axis] - index, index - physical.high[axis] + 1);
  if (beyond <= 0) return 0;
  constexpr double turn = 2 * std::numbers::pi;
  const double depth = (beyond + 1.0) / problem.absorbing;
  return 1.5 * std::log(1000.0) / (problem.absorbing * problem.spacing) *
         (depth - std::sin(turn * depth) / turn);
}

miniapp::Values identity_of(const Problem& problem) {
  const auto count = [](int number) { return static_cast<std::uint64_t>(number); };
  const auto name = [](const std::vector<std::string>& names, auto choice) {
    return names.at(static_cast<std::size_t>(choice));
  };
  miniapp::Values values{{"app", "acoustic"},
                         {"nx", count(problem.shape[0])},
                         {"ny", count(problem.shape[1])},
                         {"nz", count(problem.shape[2])},
                         {"space_order", count(problem.order)},
                         {"nbl", count(problem.absorbing)},
                         {"spacing", problem.spacing},
                         {"dt", problem.dt},
                         {"free_surface", count(problem.has_free_surface ? 1 : 0)},
                         {"kernel", name(scheme_names, problem.scheme)},
                         {"dtype", name(precision_names, problem.precision)},
                         {"interp", name(interpolation_names, problem.interpolation)},
                         {"start", name(start_names, problem.start)},
                         {"model", name({"layered", "constant", "file"}, problem.model)}};
  if (problem.model == Model::file) {
    values["model_checksum"] = fmt::format("{:016x}", problem.model_checksum);
  }
  return values;
}

}  // namespace acoustic
