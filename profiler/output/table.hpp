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

class TextTable {
 public:
  TextTable(std::vector<Heading> headings, std::size_t max_text_width);
  void add(Line line);
  [[nodiscard]] bool empty() const { return lines_ == 1; }
  [[nodiscard]] std::string text() const;

 private:
  void put(std::size_t column, std::string_view cell);

  std::vector<Heading> headings_;
  std::size_t max_text_width_;
  std::vector<std::size_t> widths_;
  std::string cells_;      ///< each ends in a line feed
  std::size_t lines_ = 1;  ///< with the headings
};

std::string with_decimals(double value, int decimals);

}  // namespace sonde::output
