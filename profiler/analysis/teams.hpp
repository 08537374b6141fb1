#pragma once

#include "model/profile.hpp"

namespace sonde::analysis {

using ByThread = std::map<std::uint32_t, std::uint64_t>;

/// Each thread's time in parallel regions at or below a row, and the part of it spent waiting.
struct Team {
  ByThread total;
  ByThread waiting;
};

/// One for each row.
std::vector<Team> teams_of(const std::vector<model::Row>& rows);

}  // namespace sonde::analysis
