// The pace of loops, for loop-report and for spot's time series.
#pragma once

#include "output/writers.hpp"

namespace sonde::output {

/// Adds a path below `top` for each name of a loop among `rows`, and below that a path for each of
/// its blocks.
void add_loops(const Profile& profile, std::span<const PathId> rows, const LoopOptions& wanted,
               Summary& summary, PathId top);

}  // namespace sonde::output
