// json-split, the table format that Hatchet's GraphFrame.from_caliper reads. See docs/formats.md.
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "output/columns.hpp"
#include "output/notes.hpp"
#include "support/text.hpp"

namespace sonde::output {
namespace {

using Json = nlohmann::json;
using model::Profile;
using support::escape_invalid_utf8;

constexpr int format_version = 1;

/// Column 0 is the path. Hatchet rejects a null in any other column of labels, so kernels are
/// nodes of the path and not a column of their own.
class SplitTable {
 public:
  explicit SplitTable(std::vector<Column> columns) : columns_(std::move(columns)) {}

  /// Adds a row of the profile as node `row - 1`. Rows must come in order.
  void add_row(const Profile& profile, std::size_t row) {
    Json& values = add_node(profile.rows[row].name, profile.rows[row].parent);
    for (std::size_t column = 0; column < columns_.size(); ++column) {
      if (const Cell cell = columns_[column].cell(row); cell.value) {
        values[column + 1] = *cell.value;
      }
    }
  }

  /// Adds a kernel under a row, after all rows. It takes no host time.
  void add_kernel(std::size_t row, const std::string& name, const model::GpuTotals& totals) {
    Json& values = add_node(name, row);
    const std::optional<double> time = gpu_seconds(totals).value;
    for (std::size_t column = 0; column < columns_.size(); ++column) {
      const std::string& title = columns_[column].title;
      if (title == "time" || title == "time (inc)") values[column + 1] = 0.0;
      if (title == "time (gpu)" && time) values[column + 1] = *time;
      if (title == "Calls" || title == "Visits") values[column + 1] = totals.count;
    }
  }

  [[nodiscard]] std::string text(const Profile& profile) const {
    Json file = Json::object();
    for (const auto& [key, value] : profile.metadata) {
      const bool is_reserved =
          key == "data" || key == "columns" || key == "column_metadata" || key == "nodes";
      file[(is_reserved ? "metadata." : "") + escape_invalid_utf8(key)] =
          escape_invalid_utf8(value);
    }
    file["sonde.format.version"] = std::to_string(format_version);
    if (const auto found = notes(profile); !found.empty()) {
      file["sonde.notes"] = escape_invalid_utf8(fmt::to_string(fmt::join(found, " ")));
    }
    file["data"] = data_;
    file["nodes"] = nodes_;
    file["columns"].push_back("path");
    file["column_metadata"].push_back({{"is_value", false}});
    for (const Column& column : columns_) {
      file["columns"].push_back(column.title);
      file["column_metadata"].push_back({{"is_value", true}});
    }
    return file.dump() + '\n';
  }

 private:
  Json& add_node(const std::string& name, std::size_t parent_row) {
    Json node{{"label", escape_invalid_utf8(name)}, {"column", "path"}};
    if (parent_row != 0) node["parent"] = parent_row - 1;
    Json& values = data_.emplace_back(Json::array_t(columns_.size() + 1));
    values[0] = nodes_.size();
    nodes_.push_back(std::move(node));
    return values;
  }

  std::vector<Column> columns_;
  Json data_ = Json::array();
  Json nodes_ = Json::array();
};

SplitTable table_of_rows(const Profile& profile, const Layout& layout, const Columns& all,
                         std::vector<Column> columns) {
  columns.insert(columns.begin(), all.exclusive_time("time"));
  if (layout.inclusive_time) columns.push_back(all.inclusive_time("time (inc)"));
  all.append_optional(layout, columns);
  SplitTable table(std::move(columns));
  for (std::size_t row = 1; row < profile.rows.size(); ++row) table.add_row(profile, row);
  return table;
}

}  // namespace

std::string region_profile(const Profile& profile, const Layout& layout) {
  return table_of_rows(profile, layout, Columns(profile), {}).text(profile);
}

std::string cuda_activity_profile(const Profile& profile, const Layout& layout) {
  const Columns all(profile);
  const Column copies_and_memsets{"time (gpu)", 6, [&](std::size_t row) {
                                    const model::GpuTotals totals = analysis::total(
                                        profile.rows[row].gpu, [](const auto& work) {
                                          return work.kind != model::GpuKind::kernel;
                                        });
                                    return gpu_seconds(totals);
                                  }};
  SplitTable table = table_of_rows(profile, layout, all, {copies_and_memsets});
  for (std::size_t row = 0; row < profile.rows.size(); ++row) {
    for (const auto& [activity, totals] : profile.rows[row].gpu) {
      if (activity.kind == model::GpuKind::kernel) table.add_kernel(row, activity.kernel, totals);
    }
  }
  return table.text(profile);
}

}  // namespace sonde::output
