// From a table file to profiles: which of its metrics become which figures, and in which units.
#pragma once

#include "input/metric_names.hpp"
#include "input/table.hpp"

namespace sonde::input {

/// What the one profile of a file without ranks has. The slowest rank's times go with the calls of
/// all.
enum class OverRanks { average, slowest };

struct Chosen {
  std::size_t metric = 0;
  Meaning meaning;  ///< with the scale that its values suggest, if no unit is stated
};

struct Choice {
  Statistic statistic = Statistic::plain;  ///< of the times
  std::optional<Chosen> own_time;
  std::optional<Chosen> time;  ///< inclusive
  std::optional<Chosen> gpu_time;
  std::optional<Chosen> calls;
  std::optional<Chosen> iterations;
  std::array<std::optional<Chosen>, 3> copies;  ///< to the GPU, to the host, and within GPUs

  [[nodiscard]] std::vector<Chosen> all() const;
};

Choice choose(const Table& table, OverRanks over);

/// Says in the table's notes which units are assumed. Where a title alone would mislead whoever
/// reads a converted file, the metric gets the assumed unit.
void settle_units(Table& table);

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
