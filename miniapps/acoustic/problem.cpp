#include "miniapps/acoustic/problem.hpp"

#include <fmt/format.h>

#include <charconv>
#include <cmath>
#include <numbers>

#include "miniapps/common/errors.hpp"
#include "miniapps/common/hdf5/checksum.hpp"
#include "miniapps/stencil/options.hpp"

namespace acoustic {
namespace {

/// The dt at which the shortest wave that weights of this radius can carry stops being stable.
double critical_dt(int radius, std::size_t axes, double spacing, double max_velocity) {
  const std::vector<double> weights = derivative_weights(radius);
  double sum = -std::abs(weights[0]);
  for (const double weight : weights) sum += 2 * std::abs(weight);
  return std::sqrt(4 / (static_cast<double>(axes) * sum)) * spacing / max_velocity;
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

std::string hex(std::uint64_t number) { return fmt::format("{:016x}", number); }

template <std::size_t Width>
std::string checksum_of(const std::vector<std::array<double, Width>>& rows) {
  namespace hdf5 = miniapp::hdf5;
  const hdf5::Shape shape{rows.size(), Width};
  return hex(hdf5::checksum(shape, hdf5::whole(shape), hdf5::Type::float64, rows.data()));
}

}  // namespace

std::string spacing_text(const Problem& problem) {
  if (problem.has_one_spacing()) return fmt::to_string(problem.spacing[0]);
  return fmt::to_string(fmt::join(problem.along_axes(problem.spacing), " x "));
}

Box Problem::physical() const {
  const Index3 low{absorbing, is_flat ? 0 : absorbing, has_free_surface ? 0 : absorbing};
  return {low, {low[0] + shape[0], low[1] + shape[1], low[2] + shape[2]}};
}

Index3 Problem::padded() const { return physical().grown(margin(absorbing)).high; }

stencil::Footprint Problem::footprint() const {
  return scheme == Scheme::ot4 || pairs_steps ? stencil::Footprint{2 * radius(), true, is_flat}
                                              : stencil::Footprint{radius(), false, is_flat};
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
  const std::vector<double> spacings = problem.along_axes(problem.spacing);
  double mean = 0;  // of 1 / spacing^2
  for (const double spacing : spacings)
    mean += 1 / (spacing * spacing * static_cast<double>(spacings.size()));
  // OT4 is stable up to sqrt(3) times this, and takes steps of 1.73 dt.
  return critical_dt(problem.radius(), spacings.size(),
                     problem.has_one_spacing() ? spacings[0] : 1 / std::sqrt(mean), max_velocity);
}

void settle_time_axis(Problem& problem, double max_velocity, const TimeAxis& given) {
  const auto& [dt, end_time, steps, needs_whole_microseconds] = given;
  const std::vector<double> spacings = problem.along_axes(problem.spacing);
  const double bound = stability_bound(problem, max_velocity);
  if (dt && *dt > bound) {
    throw miniapp::BadInput(fmt::format(
        "--dt: {} ms is above the stability bound of {:.6g} ms for order {}, a spacing of {} m and "
        "{} km/s",
        *dt, rounded_down(bound), problem.order, spacing_text(problem), max_velocity));
  }
  // Devito takes the order for the radius here, which errs on the safe side.
  double usual = to_four_digits(
      critical_dt(problem.order, spacings.size(), std::ranges::min(spacings), max_velocity));
  if (needs_whole_microseconds && usual > 1e-3) usual = std::floor(usual * 1000 + 1e-6) / 1000;
  problem.dt = dt.value_or(usual);
  const bool is_single = problem.precision == Precision::float32;
  if (is_single) problem.dt = static_cast<float>(problem.dt);

  const double end = end_time.value_or(0) > 0 ? *end_time : problem.is_flat ? 750 : 1250;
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
  return 1.5 * std::log(1000.0) / (problem.absorbing * problem.spacing[axis]) *
         (depth - std::sin(turn * depth) / turn);
}

miniapp::Values identity_of(const Problem& problem) {
  const auto count = [](int number) { return static_cast<std::uint64_t>(number); };
  const auto name = [](const std::vector<std::string>& names, auto choice) {
    return names.at(static_cast<std::size_t>(choice));
  };
  miniapp::Values values{{"app", "acoustic"},
                         {"nx", count(problem.shape[0])},
                         {"nz", count(problem.shape[2])},
                         {"space_order", count(problem.order)},
                         {"nbl", count(problem.absorbing)},
                         {"dt", problem.dt},
                         {"free_surface", count(problem.has_free_surface ? 1 : 0)},
                         {"kernel", name(scheme_names, problem.scheme)},
                         {"dtype", name(precision_names, problem.precision)},
                         {"interp", name(interpolation_names, problem.interpolation)},
                         {"start", name(start_names, problem.start)},
                         {"model", name({"layered", "constant", "file"}, problem.model)}};
  if (problem.model == Model::file) values["model_checksum"] = hex(problem.model_checksum);
  values[problem.is_flat ? "ndim" : "ny"] = count(problem.is_flat ? 2 : problem.shape[1]);
  const auto add_point = [&](const std::string& prefix, const Point& point) {
    for (const int axis : problem.axes()) values[prefix + axis_names[axis]] = point[axis];
  };
  if (problem.has_one_spacing()) values["spacing"] = problem.spacing[0];
  if (!problem.has_one_spacing()) add_point("spacing_", problem.spacing);
  if (problem.origin != Point{}) add_point("origin_", problem.origin);

  const auto& [sources, has_shots, receivers, wavelet] = problem.survey;
  const auto add_list = [&](const std::string& key, const std::vector<Point>& points) {
    values[key] = std::uint64_t{points.size()};
    values[key + "_checksum"] = checksum_of(points);
  };
  if (has_shots) add_list("shots", sources);
  if (!has_shots && !sources.empty())
    values["source"] = fmt::to_string(fmt::join(problem.along_axes(sources.front()), " "));
  if (!receivers.empty()) add_list("receivers", receivers);
  if (!wavelet.points.empty()) values["wavelet_checksum"] = checksum_of(wavelet.points);
  if (wavelet.frequency != Wavelet().frequency) values["frequency"] = wavelet.frequency;
  return values;
}

std::vector<std::string> optional_identity_keys() {
  return {"ndim", "origin_x", "receivers", "wavelet_checksum", "frequency", "source"};
}

}  // namespace acoustic
