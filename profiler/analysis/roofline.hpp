// Where regions and kernels stand against their device's ceilings.
#pragma once

#include "model/sheet.hpp"

namespace sonde::analysis {

/// A line for each region that declares work, each kernel that was read with counters, and the
/// large copies of each region, all below the root. Its detail is the device: CPU, GPU or link.
model::Sheet roofline_of(const model::Profile& profile);

/// A line of that sheet, for the average rank.
struct RoofPoint {
  std::optional<double> seconds;  ///< nothing if the device's time was not measured
  double gigabytes = 0;
  double gigaflops = 0;
  std::optional<double> share;  ///< of the roof that binds
  std::string bound;            ///< memory, compute or link; empty with no ceilings
};

RoofPoint point_of(const model::Entry& entry);

}  // namespace sonde::analysis
