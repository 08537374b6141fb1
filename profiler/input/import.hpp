// From a table file to profiles, so that every report can be made of it.
#pragma once

#include "model/records.hpp"

namespace sonde::input {

struct Import {
  std::vector<model::Profile> profiles;  ///< one for each rank
  /// The file has only figures over all ranks, as Spot's do, and the one profile has the averages.
  bool is_of_averages = false;
  std::vector<std::size_t> unread;  ///< the metrics that a profile has no place for
};

/// What the one profile of such a file has. The slowest rank's times go with the calls of all.
enum class OverRanks { average, slowest };

/// Throws BadFile if the table has no times.
Import import(const model::Records& table, OverRanks over = OverRanks::average);

}  // namespace sonde::input
