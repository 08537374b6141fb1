// json-split, the table format that Hatchet's GraphFrame.from_caliper reads. See docs/formats.md.
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "output/notes.hpp"
#include "output/rank_table.hpp"
#include "support/text.hpp"

namespace sonde::output {
namespace {

using Json = nlohmann::json;
using support::escape_invalid_utf8;

constexpr int format_version = 1;

Json header_of(const Sheet& sheet) {
  Json file = Json::object();
  for (const auto& [key, value] : sheet.metadata) {
    const bool is_reserved =
        key == "data" || key == "columns" || key == "column_metadata" || key == "nodes";
    file[(is_reserved ? "metadata." : "") + escape_invalid_utf8(key)] = escape_invalid_utf8(value);
  }
  file["sonde.format.version"] = std::to_string(format_version);
  if (const auto found = notes(sheet); !found.empty()) {
    file["sonde.notes"] = escape_invalid_utf8(fmt::to_string(fmt::join(found, " ")));
  }
  return file;
}

/// Column 0 is the path. Hatchet rejects a null in any other column of labels, so kernels are
/// nodes of the path and not a column of their own.
std::string text_of(const RankTable& table) {
  Json file = header_of(table.all);
  Json& nodes = file["nodes"] = Json::array();
  for (std::size_t index = 1; index < table.all.entries.size(); ++index) {
    const Entry& entry = table.all.entries[index];
    nodes.push_back({{"label", escape_invalid_utf8(entry.name)}, {"column", "path"}});
    if (entry.parent != 0) nodes.back()["parent"] = entry.parent - 1;
  }
  const auto add_column = [&](const std::string& title, bool is_value) {
    file["columns"].push_back(title);
    file["column_metadata"].push_back({{"is_value", is_value}});
  };
  add_column("path", false);
  for (const Column& column : table.columns) add_column(column.title, true);
  if (table.all.ranks > 1) add_column("mpi.rank", true);

  Json& data = file["data"] = Json::array();
  for (const RankTable::Record& record : table.records) {
    Json& values = data.emplace_back(Json::array({record.entry - 1}));
    for (std::size_t column = 0; column < record.values.size(); ++column) {
      const std::optional<double> value = record.values[column];
      const std::string& title = table.columns[column].title;
      const bool is_count = table.all.entries[record.entry].role == model::Role::kernel &&
                            (title == "Calls" || title == "Visits");
      values.push_back(!value ? Json() : is_count ? Json(std::llround(*value)) : Json(*value));
    }
    if (table.all.ranks > 1) values.push_back(record.rank);
  }
  return file.dump() + '\n';
}

template <bool with_gpu>
std::string write(std::span<const model::Profile> profiles, const Layout& layout) {
  return text_of(RankTable(profiles, layout, with_gpu));
}

}  // namespace

const FileWriter region_profile{write<false>};
const FileWriter cuda_activity_profile{write<true>};

}  // namespace sonde::output
