// From a table file to profiles, so that every report can be made of it.
#pragma once

#include "input/choice.hpp"

namespace sonde::input {

struct Import {
  std::vector<model::Profile> profiles;  ///< one for each rank
  /// The file has only figures over all ranks, as Spot's do, and the one profile has the averages.
  bool is_of_averages = false;
  bool has_times = true;
  std::vector<std::size_t> unread;    ///< the metrics that became none of Sonde's own
  std::vector<std::size_t> unplaced;  ///< those of them that the profiles do not have at all
  std::vector<std::string> notes;     ///< sentences on how the profiles differ from the table
};

/// Throws BadFile if a time or a count cannot be.
Import import(const Table& table, OverRanks over = OverRanks::average);

}  // namespace sonde::input
