// json-split, which Hatchet's GraphFrame.from_caliper reads, and json, a list of records.
#include <nlohmann/json.hpp>

#include "model/names.hpp"
#include "output/encodings.hpp"
#include "support/text.hpp"

namespace sonde::output {
namespace {

namespace names = model::names;
using Json = nlohmann::json;
using model::Records;
using support::escape_invalid_utf8;

Json value_of(const Records& table, const Records::Record& record, std::size_t metric) {
  const auto found = record.values.find(metric);
  if (found == record.values.end()) return nullptr;
  const std::string& title = table.metrics[metric].title;
  const bool is_count =
      table.nodes[record.node].is_kernel && (title == "Calls" || title == "Visits");
  return is_count ? Json(std::llround(found->second)) : Json(found->second);
}

}  // namespace

/// Column 0 is the path. Hatchet rejects a null in any other column of labels, so kernels are
/// nodes of the path and not a column of their own.
std::string as_json_split(const Records& table) {
  Json file = Json::object();
  for (const auto& [key, value] : table.metadata) {
    const bool is_reserved =
        key == "data" || key == "columns" || key == "column_metadata" || key == "nodes";
    file[(is_reserved ? names::reserved_prefix : "") + escape_invalid_utf8(key)] =
        escape_invalid_utf8(value);
  }
  file[names::version_key] = std::to_string(names::table_version);

  Json& nodes = file["nodes"] = Json::array();
  for (std::size_t index = 1; index < table.nodes.size(); ++index) {
    const Records::Node& node = table.nodes[index];
    nodes.push_back({{"label", escape_invalid_utf8(node.name)}, {"column", "path"}});
    if (node.parent != 0) nodes.back()["parent"] = node.parent - 1;
  }
  const auto add_column = [&](const std::string& title, bool is_value) {
    file["columns"].push_back(escape_invalid_utf8(title));
    file["column_metadata"].push_back({{"is_value", is_value}});
  };
  add_column("path", false);
  for (const Records::Metric& metric : table.metrics) add_column(metric.title, true);
  if (table.has_ranks) add_column(names::rank_column, true);

  Json& data = file["data"] = Json::array();
  for (const Records::Record& record : table.records) {
    if (record.node == 0 && !table.root_is_outside) continue;
    Json& values = data.emplace_back(Json::array());
    values.push_back(record.node == 0 ? Json() : Json(record.node - 1));
    for (std::size_t metric = 0; metric < table.metrics.size(); ++metric) {
      values.push_back(value_of(table, record, metric));
    }
    if (table.has_ranks) values.push_back(record.rank);
  }
  return file.dump() + '\n';
}

std::string as_json(const Records& table) {
  std::string text =
      "[\n" + Json{{names::version_key, std::to_string(names::table_version)}}.dump();
  for (const Records::Record& record : table.records) {
    Json line = Json::object();
    for (const auto& [metric, unused] : record.values) {
      line[escape_invalid_utf8(table.metrics[metric].title)] = value_of(table, record, metric);
    }
    if (record.node != 0) line["path"] = path_of(table, record.node, table.nodes.size());
    if (table.has_ranks) line[names::rank_column] = record.rank;
    text += ",\n" + line.dump();
  }
  return text + "\n]\n";
}

}  // namespace sonde::output
