// From a profile to the figures that reports show.
#pragma once

#include "analysis/tree.hpp"

namespace sonde::analysis {

enum class Kernels {
  none,
  own,    ///< a path for each kernel, under the row that launched it
  below,  ///< and under every row above that, the longest first
};

/// The rows, each with its times and with every metric of the profile, and then the kernels. With
/// `functions`, sampled call paths follow, and they have the samples in place of the rows.
Summary summarise(const Profile& profile, Kernels kernels = Kernels::none, bool functions = false);

}  // namespace sonde::analysis
