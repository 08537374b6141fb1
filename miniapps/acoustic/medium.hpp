// The velocities that one rank needs: built in, or from a --model file. See docs/formats.md.
#pragma once

#include "miniapps/acoustic/problem.hpp"
#include "miniapps/common/host_array.hpp"

namespace acoustic {

/// What a model file says of the grid.
struct ModelHeader {
  Index3 shape{};
  std::optional<double> spacing;
};

/// Throws if the file is not a model.
ModelHeader read_model_header(const std::string& path);

constexpr int min_depth = 3;  ///< points along z: the receivers are on the third
constexpr double min_spacing = 1e-6;
constexpr double max_spacing = 1e6;

class Medium {
 public:
  /// Covers the rank's points and its halo. Every rank calls this; `path` is for Model::file.
  Medium(const Problem& problem, const stencil::Domain& domain, const std::string& path);

  /// In km/s, at a point of the padded grid. Beyond the physical points it is the nearest of them.
  [[nodiscard]] double velocity(int i, int j, int k) const {
    const auto nearest = [&](int axis, int index) {
      return std::clamp(index, block_.low[axis], block_.high[axis] - 1);
    };
    return values_[block_.position(nearest(0, i), nearest(1, j), nearest(2, k))];
  }

  // Of the whole model.
  [[nodiscard]] double max_velocity() const { return max_velocity_; }
  [[nodiscard]] std::uint64_t checksum() const { return checksum_; }

 private:
  void make_layers(const Problem& problem);
  void read(const Problem& problem, const stencil::Domain& domain, const std::string& path);

  Box block_;  ///< of physical points; just one column of them where all columns are alike
  miniapp::HostArray<double> values_;
  double max_velocity_ = 0;
  std::uint64_t checksum_ = 0;
};

}  // namespace acoustic
