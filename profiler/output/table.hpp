// Aligned text columns.
#pragma once

#include <string>
#include <vector>

namespace sonde::output {

struct Heading {
  std::string title;
  bool is_text = false;  ///< left-aligned and cut to the width limit; numbers are neither
};

struct Line {
  std::size_t indent = 0;          ///< of the first cell
  std::vector<std::string> cells;  ///< printable UTF-8; missing cells are empty
};

std::string format_table(const std::vector<Heading>& headings, std::vector<Line> lines,
                         std::size_t max_text_width);

}  // namespace sonde::output
