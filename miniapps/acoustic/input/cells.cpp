#include "miniapps/acoustic/input/cells.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <memory>
#include <utility>

#include "miniapps/common/errors.hpp"
#include "support/numbers.hpp"

namespace acoustic {
namespace {

void replace_all(std::string& text, std::string_view from, std::string_view to) {
  std::string result;
  std::size_t done = 0;
  for (std::size_t at = 0; (at = text.find(from, done)) != text.npos; done = at + from.size())
    result.append(text, done, at - done).append(to);
  text = result.append(text, done);
}

std::string text_of(const std::string& path) {
  const auto fail = [&] {
    throw miniapp::MissingResource(fmt::format("cannot read '{}': {}", path, std::strerror(errno)));
  };
  const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(path.c_str(), "re"), std::fclose);
  if (!file) fail();
  std::string text;
  std::array<char, 1U << 16U> piece{};
  while (const std::size_t count = std::fread(piece.data(), 1, piece.size(), file.get())) {
    if (std::memchr(piece.data(), 0, count) != nullptr)
      throw miniapp::BadInput(fmt::format("'{}' is not UTF-8 text; save it as CSV in UTF-8", path));
    text.append(piece.data(), count);
  }
  if (std::ferror(file.get()) != 0) fail();
  for (const auto& [from, to] : {std::pair("\uFEFF", ""),
                                 {"\r\n", "\n"},
                                 {"\r", "\n"},
                                 {"\u00A0", " "},
                                 {"\u202F", " "},
                                 {"\u2212", "-"}}) {
    replace_all(text, from, to);
  }
  return text + '\n';
}

bool is_blank(char letter) { return letter == ' ' || letter == '\t'; }

/// Ends a cell. Between spaces, a unit in brackets belongs to the title before it.
void add_cell(std::string cell, char separator, std::vector<std::string>& cells) {
  while (!cell.empty() && is_blank(cell.back())) cell.pop_back();
  if (separator == ' ' && !cells.empty() && cell.find_first_of("([") == 0) {
    cells.back() += cell;
  } else if (separator != ' ' || !cell.empty()) {
    cells.push_back(std::move(cell));
  }
}

/// Where the quote that opens at `at` is closed, or npos.
std::size_t end_of_quote(std::string_view text, std::size_t at) {
  std::size_t end = text.find('"', at + 1);
  while (end != text.npos && text.substr(end, 2) == "\"\"") end = text.find('"', end + 2);
  return end;
}

/// `text` ends with a line break.
std::vector<Line> split(std::string_view text, char separator) {
  std::vector<Line> lines;
  std::size_t number = 1;
  Line line{number};
  std::string cell;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    const bool is_title_of_numbers = separator != ' ' && text.substr(at + 1).starts_with(separator);
    if (letter == '"' && cell.empty() && !line.is_comment && end_of_quote(text, at) != text.npos) {
      cell = text.substr(at + 1, end_of_quote(text, at) - at - 1);
      at += cell.size() + 1;
      number += std::ranges::count(cell, '\n');
      cell.erase(0, cell.find_first_not_of(' '));
    } else if (letter == '#' && cell.empty() && line.cells.empty() && !is_title_of_numbers) {
      line.is_comment = true;
    } else if (letter == '#' && !line.cells.empty() && text[at - 1] == ' ' &&
               is_number(line.cells.back())) {
      at = text.find('\n', at) - 1;  // a remark after the numbers
    } else if (letter == '\n' || letter == separator || (separator == ' ' && is_blank(letter))) {
      add_cell(std::exchange(cell, ""), separator, line.cells);
    } else if (!cell.empty() || !is_blank(letter)) {
      cell += letter;
    }
    if (letter != '\n') continue;
    while (!line.cells.empty() && line.cells.back().empty()) line.cells.pop_back();
    if (!line.cells.empty()) lines.push_back(std::move(line));
    line = {++number};
  }
  return lines;
}

/// Takes the marks out of digits in groups of three. Nothing if the groups are not so.
std::optional<std::string> ungrouped(std::string whole, char mark) {
  const std::size_t first = whole.find_first_not_of('-');
  const std::size_t group = whole.find(mark);
  if (group == whole.npos) return whole;
  if (group == first || group > first + 3 || whole[first] == '0') return std::nullopt;
  for (std::size_t at = group; at < whole.size(); at += 3) {
    if (whole[at] != mark || at + 4 > whole.size()) return std::nullopt;
    whole.erase(at, 1);
  }
  return whole;
}

}  // namespace

std::optional<double> number_with(char mark, std::string text) {
  if (text.starts_with('+')) text.erase(0, 1);
  std::ranges::replace(text, 'D', 'e');  // Fortran's exponent
  const std::size_t end = std::min(text.find(mark), text.size());
  std::optional<std::string> whole = text.substr(0, end);
  for (const char grouping : {mark == '.' ? ',' : '.', ' ', '\''}) {
    if (whole) whole = ungrouped(*whole, grouping);
  }
  if (!whole) return std::nullopt;
  if (end < text.size()) *whole += '.' + text.substr(end + 1);
  return sonde::support::number_in<double>(*whole);
}

Cells read_cells(const std::string& path) {
  const std::string text = text_of(path);
  const std::string start = text.substr(0, 1U << 16U) + '\n';
  char best = ',';
  std::ptrdiff_t most = 0;
  // In a tie, a comma is a decimal mark, unless nothing else parts the cells.
  for (const char separator : {';', '\t', '|', ' ', ','}) {
    if (separator == ' ' && (best == ';' || best == '|')) continue;  // spaces may group digits
    std::ptrdiff_t numbers = 0;
    for (const Line& line : split(start, separator))
      numbers += line.is_comment ? 0 : std::ranges::count_if(line.cells, is_number);
    if (numbers > most && start.find(separator) != start.npos) {
      most = numbers;
      best = separator;
    }
  }
  return {best, split(text, best)};
}

}  // namespace acoustic
