#pragma once

#include "analysis/tree.hpp"

namespace sonde::analysis {

using ByThread = std::map<std::uint32_t, std::uint64_t>;

/// Each thread's time in parallel regions at or below a row, and the part of it spent waiting.
struct Team {
  ByThread total;
  ByThread waiting;
};

/// Of the rows that have any such time.
model::Column<Team> teams_of(const Profile& profile);

}  // namespace sonde::analysis
