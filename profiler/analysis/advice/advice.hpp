// What to fix. docs/advice.md gives each rule with its bound.
#pragma once

#include "analysis/tree.hpp"

namespace sonde::analysis {

/// What one rank can tell alone, and the figures that ranks are compared by once summaries are
/// merged.
Summary examine(const Profile& profile);

/// Of a merged summary: the findings that are about `least_share` of the run or more, the largest
/// first.
std::vector<model::Finding> findings_of(Summary summary, double least_share);

}  // namespace sonde::analysis
