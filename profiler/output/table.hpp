// Aligned text columns.
#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <numeric>
#include <string>
#include <vector>

#include "support/text.hpp"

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
  TextTable(std::vector<Heading> headings, std::size_t max_text_width)
      : headings_(std::move(headings)), max_text_width_(max_text_width), widths_(headings_.size()) {
    for (std::size_t column = 0; column < widths_.size(); ++column)
      put(column, support::without_controls(headings_[column].title));
  }

  void add(Line line) {
    constexpr std::size_t min_text_width =
        24;  // however deep a row is, this much of its name shows
    line.cells.resize(headings_.size());
    for (std::size_t column = 0; column < headings_.size(); ++column) {
      std::string& cell = line.cells[column];
      if (headings_[column].is_text) {
        const std::size_t indent = column == 0 ? line.indent : 0;
        const std::size_t room = std::max(max_text_width_ - std::min(indent, max_text_width_),
                                          std::min(min_text_width, max_text_width_));
        cell = support::clip_middle(cell, room).insert(0, indent, ' ');
      }
      put(column, cell);
    }
    ++lines_;
  }

  [[nodiscard]] std::string text() const {
    std::string text;
    text.reserve(lines_ * std::reduce(widths_.begin(), widths_.end(), widths_.size()) + 4096);
    for (std::string_view rest = cells_; !rest.empty(); text += '\n') {
      for (std::size_t column = 0; column < widths_.size(); ++column) {
        const std::string_view cell = rest.substr(0, rest.find('\n'));
        rest.remove_prefix(cell.size() + 1);
        const std::size_t padding = widths_[column] - support::character_count(cell);
        const std::size_t before = headings_[column].is_text ? 0 : padding;
        text.append(before, ' ').append(cell).append(padding - before + 1, ' ');
      }
      text.erase(text.find_last_not_of(' ') + 1);
    }
    return text;
  }

 private:
  void put(std::size_t column, std::string_view cell) {
    widths_[column] = std::max(widths_[column], support::character_count(cell));
    cells_.append(cell) += '\n';
  }

  std::vector<Heading> headings_;
  std::size_t max_text_width_;
  std::vector<std::size_t> widths_;
  std::string cells_;      ///< each ends in a line feed
  std::size_t lines_ = 1;  ///< with the headings
};

inline std::string with_decimals(double value, int decimals) {
  std::array<char, 512> digits;  // std::to_chars is several times faster than fmt 9 at this
  return {
      digits.data(),
      std::to_chars(digits.begin(), digits.end(), value, std::chars_format::fixed, decimals).ptr};
}

}  // namespace sonde::output
