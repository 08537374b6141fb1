// The isotropic acoustic forward problem of Devito's example. Units are m, ms, km/s and kHz.
#pragma once

#include <optional>
#include <string>
#include <vector>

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

struct Problem {
  Index3 shape{51, 51, 51};  ///< physical points
  int order = 4;
  int absorbing = 40;  ///< points on each side
  double spacing = 15;
  bool has_free_surface = false;
  Scheme scheme = Scheme::ot2;
  Precision precision = Precision::float32;
  Interpolation interpolation = Interpolation::linear;
  Start start = Start::rest;
  Model model = Model::layered;

  // Known once the velocities are.
  std::uint64_t model_checksum = 0;
  double dt = 0;
  std::uint64_t steps = 0;

  [[nodiscard]] int radius() const { return order / 2; }
  [[nodiscard]] std::uint64_t samples() const { return steps + 2; }

  /// The step of the update. That of the wavelet and of the time axis is always dt.
  [[nodiscard]] double tau() const { return scheme == Scheme::ot4 ? 1.73 * dt : dt; }

  /// The physical points within the padded grid.
  [[nodiscard]] Box physical() const;
  [[nodiscard]] Index3 padded() const;
  [[nodiscard]] stencil::Footprint footprint() const;
};

/// The weights of the central second derivative, from the centre outwards.
std::vector<double> derivative_weights(int radius);

/// The largest stable dt.
double stability_bound(const Problem& problem, double max_velocity);

/// Sets dt and steps from those of the three that were given. Throws BadInput for an unstable dt.
void settle_time_axis(Problem& problem, double max_velocity, std::optional<double> dt,
                      std::optional<double> end_time, std::optional<std::uint64_t> steps);

/// One axis's term of the damping, in 1/m, at an index of the padded grid.
double damping_at(const Problem& problem, int axis, int index);

/// As in stencil::Simulation.
miniapp::Values identity_of(const Problem& problem);

}  // namespace acoustic
