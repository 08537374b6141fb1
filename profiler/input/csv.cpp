// The CSV that Sonde writes, also after a spreadsheet has saved it.
#include <fmt/core.h>

#include "input/builder.hpp"
#include "input/file.hpp"
#include "input/readers.hpp"
#include "model/names.hpp"
#include "support/numbers.hpp"

namespace sonde::input {
namespace {

namespace names = model::names;
using Cells = std::vector<std::string>;

/// No cell has a line break.
Cells cells_of(std::string_view line) {
  Cells cells{""};
  bool is_quoted = false;
  for (std::size_t at = 0; at < line.size(); ++at) {
    if (line[at] == ',' && !is_quoted) {
      cells.emplace_back();
    } else if (line[at] != '"' || (is_quoted && line.substr(at, 2) == "\"\"" && ++at > 0)) {
      cells.back() += line[at];
    } else {
      is_quoted = !is_quoted;
    }
  }
  if (is_quoted) throw BadFile("a quote is not closed");
  for (std::string& cell : cells) cell.erase(0, cell.starts_with('\'') ? 1 : 0);
  return cells;
}

template <class Number>
Number number_of(const std::string& cell) {
  if (const auto value = support::number_in<Number>(cell)) return *value;
  throw BadFile(fmt::format("expected a number, not '{}'", cell.substr(0, 40)));
}

class CsvFile {
 public:
  void read(std::string_view line) {
    const Cells cells = cells_of(line);
    if (std::ranges::all_of(cells, &std::string::empty)) return;
    if (titles_.empty()) return read_titles(cells);
    if (cells.size() != titles_.size()) {
      throw BadFile(fmt::format("there are {} cells for {} columns", cells.size(), titles_.size()));
    }
    Reading reading;
    reading.path = node_of(cells);
    for (std::size_t column = fixed_columns; column + 1 < cells.size(); ++column) {
      if (!cells[column].empty())
        builder_.note({titles_[column], "", ""}, number_of<double>(cells[column]), reading);
    }
    builder_.add(std::move(reading));
    version_ = cells.back();
  }

  Table finish() { return builder_.finish({{names::version_key, version_}}); }

 private:
  static constexpr std::size_t fixed_columns = 5;

  void read_titles(const Cells& cells) {
    if (cells.size() <= fixed_columns || cells.back() != names::version_key) {
      throw BadFile(fmt::format("the last column is not {}", names::version_key));
    }
    titles_ = cells;
    for (std::size_t column = fixed_columns; column + 1 < cells.size(); ++column) {
      builder_.declare({cells[column], "", ""});
    }
  }

  PathId node_of(const Cells& cells) {
    const std::string& kind = cells[2];
    if (kind == "root") return 0;
    const auto parent = nodes_.find(number_of<std::size_t>(cells[4]));
    if (parent == nodes_.end()) throw BadFile("the row does not follow its parent");
    return nodes_[number_of<std::size_t>(cells[3])] =
               builder_.path(parent->second, model::frame_of_kind(kind, cells[1]));
  }

  Builder builder_;
  Cells titles_;
  std::map<std::size_t, PathId> nodes_{{0, 0}};
  std::string version_ = std::to_string(names::table_version);
};

}  // namespace

Table read_csv(std::string_view text) {
  CsvFile file;
  for_lines(text, [&](std::string_view line) { file.read(line); });
  return file.finish();
}

}  // namespace sonde::input
