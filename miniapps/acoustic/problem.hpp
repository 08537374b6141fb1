// The isotropic acoustic forward problem of Devito's example. Units are m, ms, km/s and Hz.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "miniapps/acoustic/wavelet.hpp"
#include "miniapps/common/value.hpp"
#include "miniapps/stencil/halo_plan.hpp"

namespace acoustic {

using stencil::Box;
using stencil::Index3;

enum class Scheme { ot2, ot4 };
enum class Precision { float32, float64 };
enum class Interpolation { linear, sinc };
enum class Start { rest, noise };
enum class Model { layered, constant, file };

inline const std::vector<std::string> scheme_names{"OT2", "OT4"};
inline const std::vector<std::string> precision_names{"float32", "float64"};
inline const std::vector<std::string> interpolation_names{"linear", "sinc"};
inline const std::vector<std::string> start_names{"rest", "noise"};

/// A value for each of x, y and z. On a 2-D grid, a place has y = 0.
using Point = std::array<double, 3>;

inline const std::string axis_names = "xyz";

struct Survey {
  std::vector<Point> sources;    ///< one for each shot; none for Devito's source
  bool has_shots = false;        ///< from --shots, which gives the traces an axis for them
  std::vector<Point> receivers;  ///< none for Devito's, one under each point of the surface
  Wavelet wavelet;

  [[nodiscard]] std::size_t shots() const { return std::max<std::size_t>(sources.size(), 1); }
};

struct Problem {
  Index3 shape{51, 51, 51};  ///< physical points
  bool is_flat = false;      ///< 2-D, with one point along y
  int order = 4;
  int absorbing = 40;  ///< points on each side
  Point spacing{15, 15, 15};
  Point origin{};  ///< the place of the first physical point
  bool has_free_surface = false;
  Scheme scheme = Scheme::ot2;
  Precision precision = Precision::float32;
  Interpolation interpolation = Interpolation::linear;
  Start start = Start::rest;
  Model model = Model::layered;
  Survey survey;

  bool pairs_steps = false;  ///< which changes the halo, but no result

  // Known once the velocities are.
  std::uint64_t model_checksum = 0;
  double dt = 0;
  std::uint64_t steps = 0;

  [[nodiscard]] std::vector<int> axes() const {
    return is_flat ? std::vector{0, 2} : std::vector{0, 1, 2};
  }

  /// The values along those axes.
  template <class Number>
  [[nodiscard]] std::vector<Number> along_axes(const std::array<Number, 3>& values) const {
    return is_flat ? std::vector{values[0], values[2]} : std::vector(values.begin(), values.end());
  }

  /// So many points along each of those axes.
  [[nodiscard]] Index3 margin(int points) const { return {points, is_flat ? 0 : points, points}; }

  [[nodiscard]] bool has_one_spacing() const {
    return spacing[0] == spacing[2] && (is_flat || spacing[1] == spacing[2]);
  }

  [[nodiscard]] int radius() const { return order / 2; }
  [[nodiscard]] std::uint64_t samples() const { return steps + 2; }

  /// The step of the update. That of the wavelet and of the time axis is always dt.
  [[nodiscard]] double tau() const { return scheme == Scheme::ot4 ? 1.73 * dt : dt; }

  /// The physical points within the padded grid.
  [[nodiscard]] Box physical() const;
  [[nodiscard]] Index3 padded() const;
  [[nodiscard]] stencil::Footprint footprint() const;
};

/// Such as "15", or "25 x 10".
std::string spacing_text(const Problem& problem);

/// The weights of the central second derivative, from the centre outwards.
std::vector<double> derivative_weights(int radius);

/// The largest stable dt.
double stability_bound(const Problem& problem, double max_velocity);

/// What the user says of the time axis.
struct TimeAxis {
  std::optional<double> dt;
  std::optional<double> end_time;
  std::optional<std::uint64_t> steps;
  bool needs_whole_microseconds = false;
};

/// Sets dt and steps. Throws BadInput for an unstable dt.
void settle_time_axis(Problem& problem, double max_velocity, const TimeAxis& given);

/// One axis's term of the damping, in 1/m, at an index of the padded grid.
double damping_at(const Problem& problem, int axis, int index);

/// As in stencil::Simulation.
miniapp::Values identity_of(const Problem& problem);
std::vector<std::string> optional_identity_keys();

/// From two or three values, one for each axis of the grid; `y` is for a 2-D one.
template <class Number>
std::array<Number, 3> on_three_axes(const std::vector<Number>& values, Number y) {
  return {values.front(), values.size() == 3 ? values[1] : y, values.back()};
}

}  // namespace acoustic
