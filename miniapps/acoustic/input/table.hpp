// Named columns of numbers from a text table. See docs/survey.md.
#pragma once

#include <vector>

#include "miniapps/acoustic/input/units.hpp"

namespace acoustic {

struct Wanted {
  std::vector<std::string> names;  ///< a title has one of these words; messages use the first
  const Units* units = nullptr;    ///< that a title may give
  bool is_optional = false;
  bool needs_title = false;  ///< a file without titles does not have it
};

struct Table {
  std::string path;
  std::vector<std::vector<double>> columns;  ///< for each that was wanted; empty if it is not there
  std::vector<std::size_t> lines{};          ///< the number of each row's line
  std::vector<std::string> unused{};         ///< the titles of other columns

  /// Throws BadInput.
  [[noreturn]] void refuse(std::size_t line, const std::string& why) const;
};

/// There is at least one row. Throws BadInput, naming the line.
Table read_table(const std::string& path, const std::vector<Wanted>& wanted);

}  // namespace acoustic
