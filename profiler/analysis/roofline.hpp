// Where regions and kernels stand against their device's ceilings.
#pragma once

#include "analysis/tree.hpp"

namespace sonde::analysis {

/// A path for each region that declares work, each kernel that has counters, read or sampled, and
/// the large copies of each region, all below the root. Its frame's source is the device: CPU, GPU
/// or link. The frames of declared work are regions, and those of measured work of another kind. A
/// region whose kernels were all read has what was measured in place of what it declares.
Summary roofline_of(const Profile& profile);

/// A ceiling is said to bind only the work that reaches this share of it.
constexpr double binding_share = 0.5;
/// Up to this share, work is at its ceiling as far as two measurements can tell.
constexpr double ceiling_tolerance = 1.05;

/// A path of that summary, for the average rank.
struct RoofPoint {
  std::optional<double> seconds;  ///< nothing if the device's time was not measured
  double gigabytes = 0;
  double gigaflops = 0;
  bool is_declared = false;  ///< so its bytes are the least that it can have moved
  double memory_share = 0;   ///< of the ceiling of the memory or the link; 0 if there is none
  double compute_share = 0;
  std::optional<double> share;  ///< the larger of the two, if both ceilings are known
  /// memory, compute, link, nearer memory, nearer compute or unknown; empty with no share.
  std::string bound;
};

RoofPoint point_of(const Summary& summary, PathId path);

}  // namespace sonde::analysis
