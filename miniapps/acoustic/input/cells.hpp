// The cells of a text table, as a spreadsheet, a script or a person has written it.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace acoustic {

struct Line {
  std::size_t number = 0;
  bool is_comment = false;           ///< after a '#', which the cells lack
  std::vector<std::string> cells{};  ///< trimmed, and without the empty ones at the end
};

struct Cells {
  char separator = ',';     ///< a space stands for any run of spaces and tabs
  std::vector<Line> lines;  ///< those that are not empty
};

/// The separator is the one that gives the most numbers.
Cells read_cells(const std::string& path);

/// With `mark`, '.' or ',', before the decimals. The other of the two may group thousands.
std::optional<double> number_with(char mark, std::string text);

inline bool is_number(const std::string& cell) {
  return number_with('.', cell) || number_with(',', cell);
}

}  // namespace acoustic
