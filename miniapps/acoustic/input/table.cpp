#include "miniapps/acoustic/input/table.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "miniapps/acoustic/input/cells.hpp"
#include "miniapps/common/errors.hpp"
#include "support/text.hpp"

namespace acoustic {
namespace {

/// For each wanted column, which cell of a line it is.
using Places = std::vector<std::optional<std::size_t>>;

/// "GroupX [km]" has the words group, x and km.
std::vector<std::string> words_of(const std::string& title) {
  const auto is_lower = [](char letter) { return letter >= 'a' && letter <= 'z'; };
  const auto is_upper = [](char letter) { return letter >= 'A' && letter <= 'Z'; };
  std::vector<std::string> words;
  char before = ' ';
  for (const char letter : title) {
    const bool goes_on = is_upper(before) || (is_lower(before) && !is_upper(letter));
    if (is_lower(letter) || is_upper(letter)) {
      if (!goes_on) words.emplace_back();
      words.back() += sonde::support::lower_case({&letter, 1});
    }
    before = letter;
  }
  return words;
}

std::vector<std::size_t> titles_of(const Wanted& wanted, const Line& line) {
  std::vector<std::size_t> found;
  for (std::size_t place = 0; place < line.cells.size(); ++place) {
    const std::vector<std::string> words = words_of(line.cells[place]);
    if (std::ranges::find_first_of(words, wanted.names) != words.end()) found.push_back(place);
  }
  return found;
}

bool has_numbers(const Line& line) { return std::ranges::any_of(line.cells, is_number); }

class Reader {
 public:
  Reader(const std::string& path, const std::vector<Wanted>& wanted)
      : wanted_(wanted),
        cells_(read_cells(path)),
        table_{path, decltype(Table::columns)(wanted.size())} {}

  Table read() {
    const Line* titles = find_titles();
    for (const Line& line : cells_.lines) {
      const bool is_above =
          titles != nullptr ? line.number <= titles->number : rows_.empty() && !has_numbers(line);
      if (!line.is_comment && !is_above) rows_.push_back(&line);
    }
    if (rows_.empty())
      throw miniapp::BadInput(fmt::format("'{}' has no rows of numbers", table_.path));
    places_ = titles != nullptr ? by_titles(*titles) : in_order();
    const std::size_t width = (titles != nullptr ? titles : rows_.front())->cells.size();
    for (const Line* row : rows_) check_cells(*row, width);
    const char mark = decimal_mark();
    for (const Line* row : rows_) read_row(*row, mark);
    if (titles != nullptr) apply_units(*titles);
    return table_;
  }

 private:
  [[nodiscard]] std::string names() const {
    std::vector<std::string> names;
    for (const Wanted& wanted : wanted_) {
      if (!wanted.needs_title) names.push_back(wanted.names.front());
    }
    return fmt::to_string(fmt::join(names, ", "));
  }

  /// A comment may hold them, as NumPy writes it, if it has as many cells as the next row.
  [[nodiscard]] const Line* find_titles() const {
    const Line* titles = nullptr;
    for (auto line = cells_.lines.begin(); line != cells_.lines.end(); ++line) {
      const auto numbers = std::ranges::count_if(line->cells, is_number);
      // Lines above the titles may have a number among their words, such as a year.
      const bool is_row = numbers > 0 && (titles != nullptr || numbers == std::ssize(line->cells));
      if (!line->is_comment && is_row) break;
      const auto is_there = [&](const Wanted& wanted) {
        return wanted.is_optional || !titles_of(wanted, *line).empty();
      };
      if (numbers > 0 || !std::ranges::all_of(wanted_, is_there)) continue;
      const auto next = std::find_if(line + 1, cells_.lines.end(),
                                     [](const Line& each) { return !each.is_comment; });
      if (next == cells_.lines.end() || next->cells.size() == line->cells.size() ||
          (!line->is_comment && line->cells.size() > 1))
        titles = &*line;
    }
    return titles;
  }

  Places by_titles(const Line& titles) {
    Places places;
    for (const Wanted& wanted : wanted_) {
      const std::vector<std::size_t> found = titles_of(wanted, titles);
      if (found.size() > 1) {
        table_.refuse(titles.number, fmt::format("both '{}' and '{}' could be {}; keep one of them",
                                                 titles.cells[found[0]], titles.cells[found[1]],
                                                 wanted.names.front()));
      }
      if (!found.empty() && std::ranges::count(places, std::optional(found[0])) > 0) {
        table_.refuse(titles.number, fmt::format("'{}' names two of the columns {}",
                                                 titles.cells[found[0]], names()));
      }
      places.push_back(found.empty() ? std::nullopt : std::optional(found[0]));
    }
    for (std::size_t place = 0; place < titles.cells.size(); ++place) {
      if (!titles.cells[place].empty() && std::ranges::count(places, std::optional(place)) == 0)
        table_.unused.push_back(titles.cells[place]);
    }
    return places;
  }

  [[nodiscard]] Places in_order() const {
    const Line& first = *rows_.front();
    const Line* above = &first == cells_.lines.data() ? nullptr : &first - 1;
    if (above != nullptr && !above->is_comment && above->cells.size() > 1 &&
        above->cells.size() == first.cells.size()) {
      table_.refuse(above->number, fmt::format("expected the titles {}, not '{}'", names(),
                                               fmt::join(above->cells, ", ")));
    }
    for (const bool has_optional : {true, false}) {
      Places places;
      std::size_t count = 0;
      for (const Wanted& wanted : wanted_) {
        const bool is_there = !wanted.needs_title && (has_optional || !wanted.is_optional);
        places.push_back(is_there ? std::optional(count++) : std::nullopt);
      }
      if (count == first.cells.size()) return places;
    }
    table_.refuse(first.number,
                  fmt::format("expected {}, but the line has {} cells; with other columns, give "
                              "each a title",
                              names(), first.cells.size()));
  }

  void check_cells(const Line& row, std::size_t width) const {
    const std::string label = sonde::support::lower_case(row.cells.front());
    if (label == "total" || label == "sum" || label == "average" || label == "mean")
      table_.refuse(row.number,
                    fmt::format("the row '{}' sums up the others; remove it", row.cells.front()));
    if (row.cells.size() > width) {
      table_.refuse(row.number,
                    fmt::format("there are {} cells for {} columns", row.cells.size(), width));
    }
    for (std::size_t n = 0; n < wanted_.size(); ++n) {
      const std::optional<std::size_t> place = places_[n];
      if (place && (*place >= row.cells.size() || row.cells[*place].empty()))
        table_.refuse(row.number, fmt::format("{} is missing", wanted_[n].names.front()));
    }
  }

  /// One cell that can be read in one way only settles it for the file.
  [[nodiscard]] char decimal_mark() const {
    std::optional<std::pair<std::size_t, std::string>> doubtful;
    for (const Line* row : rows_) {
      for (const auto place : places_) {
        if (!place) continue;
        const std::string& cell = row->cells[*place];
        const auto with_point = number_with('.', cell);
        const auto with_comma = number_with(',', cell);
        if (with_point.has_value() != with_comma.has_value()) return with_point ? '.' : ',';
        // Those who write a decimal comma part their cells with semicolons.
        const bool is_usual = cells_.separator != ';' && cell.find(',') == cell.npos;
        if (with_point != with_comma && !is_usual && !doubtful) doubtful = {row->number, cell};
      }
    }
    if (!doubtful) return '.';
    table_.refuse(doubtful->first,
                  fmt::format("'{}' may have decimals or a thousands separator; write no such "
                              "separator, and other than three decimals",
                              doubtful->second));
  }

  void read_row(const Line& row, char mark) {
    table_.lines.push_back(row.number);
    for (std::size_t n = 0; n < wanted_.size(); ++n) {
      if (!places_[n]) continue;
      const std::string& cell = row.cells[places_[n].value_or(0)];
      const auto value = number_with(mark, cell);
      if (!value) {
        const std::string kind =
            is_number(cell) ? fmt::format(" with the decimal mark '{}'", mark) : "";
        table_.refuse(row.number, fmt::format("expected a number{} for {}, not '{}'", kind,
                                              wanted_[n].names.front(), cell.substr(0, 40)));
      }
      table_.columns[n].push_back(*value);
    }
  }

  void apply_units(const Line& titles) {
    for (std::size_t n = 0; n < wanted_.size(); ++n) {
      const Units* units = wanted_[n].units;
      if (!places_[n] || units == nullptr) continue;
      const std::string& title = titles.cells[places_[n].value_or(0)];
      const auto unit = units->find(words_of(title).back());
      const bool has_unit = unit != units->end();
      const bool is_micro =
          title.find("\u00B5") != title.npos || title.find("\u03BC") != title.npos;
      if (is_micro || (title.find_first_of("([") != title.npos && !has_unit)) {
        table_.refuse(titles.number,
                      fmt::format("the unit in '{}' is not known; use {}", title,
                                  units == &in_metres ? "m, km or ft" : "ms, s or us"));
      }
      for (double& value : table_.columns[n]) value *= has_unit ? unit->second : 1;
    }
  }

  const std::vector<Wanted>& wanted_;
  Cells cells_;
  Table table_;
  std::vector<const Line*> rows_;
  Places places_;
};

}  // namespace

void Table::refuse(std::size_t line, const std::string& why) const {
  throw miniapp::BadInput(fmt::format("'{}', line {}: {}", path, line, why));
}

Table read_table(const std::string& path, const std::vector<Wanted>& wanted) {
  return Reader(path, wanted).read();
}

}  // namespace acoustic
