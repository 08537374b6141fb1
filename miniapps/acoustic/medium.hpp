// The velocities that one rank needs: built in, or from a --model file.
#pragma once

#include "miniapps/acoustic/input/model_file.hpp"
#include "miniapps/common/host_array.hpp"

namespace acoustic {

class Medium {
 public:
  /// Covers the rank's points and its halo. Every rank calls this; `file` is for Model::file.
  Medium(const Problem& problem, const stencil::Domain& domain, const ModelFile& file);

  /// In km/s, at a point of the padded grid. Beyond the physical points it is the nearest of them.
  [[nodiscard]] double velocity(int i, int j, int k) const {
    const auto nearest = [&](int axis, int index) {
      return std::clamp(index, block_.low[axis], block_.high[axis] - 1);
    };
    return values_[block_.position(nearest(0, i), nearest(1, j), nearest(2, k))];
  }

  // Of the whole model.
  [[nodiscard]] double min_velocity() const { return min_velocity_; }
  [[nodiscard]] double max_velocity() const { return max_velocity_; }
  [[nodiscard]] std::uint64_t checksum() const { return checksum_; }

 private:
  void make_layers(const Problem& problem);
  void read(const Problem& problem, const stencil::Domain& domain, const ModelFile& file);

  Box block_;  ///< of physical points; just one column of them where all columns are alike
  miniapp::HostArray<double> values_;
  double min_velocity_ = 0;
  double max_velocity_ = 0;
  std::uint64_t checksum_ = 0;
};

}  // namespace acoustic
