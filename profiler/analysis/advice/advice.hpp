// What to fix. docs/advice.md gives each rule with its bound.
#pragma once

#include "model/sheet.hpp"

namespace sonde::analysis {

/// What one rank can tell alone, and the figures that ranks are compared by once sheets are merged.
model::Sheet examine(const model::Profile& profile);

/// Of a merged sheet: those that are about `least_share` of the run or more, the largest first.
std::vector<model::Finding> findings_of(const model::Sheet& sheet, double least_share);

}  // namespace sonde::analysis
