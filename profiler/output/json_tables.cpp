// json-split, which Hatchet's GraphFrame.from_caliper reads, and json, a list of records.
#include <span>

#include "model/names.hpp"
#include "output/encodings.hpp"
#include "output/json_text.hpp"

namespace sonde::output {
namespace {

namespace names = model::names;
using model::Records;

std::string value_of(const Records& table, const Records::Record& record, std::size_t metric) {
  const auto found = record.values.find(metric);
  if (found == record.values.end()) return "null";
  const std::string& title = table.metrics[metric].title;
  const bool is_count =
      table.nodes[record.node].is_kernel && (title == "Calls" || title == "Visits");
  return is_count ? std::to_string(std::llround(found->second)) : json_exact_number(found->second);
}

std::string version() { return json_string(std::to_string(names::table_version)); }

}  // namespace

/// Column 0 is the path. Hatchet rejects a null in any other column of labels, so kernels are
/// nodes of the path and not a column of their own.
std::string as_json_split(const Records& table) {
  SortedMembers file;
  for (const auto& [key, value] : table.metadata) {
    const bool is_reserved =
        key == "data" || key == "columns" || key == "column_metadata" || key == "nodes";
    file[(is_reserved ? names::reserved_prefix : "") + key] = json_string(value);
  }
  file[names::version_key] = version();

  file["nodes"] = json_list(std::span(table.nodes).subspan(1), [](const Records::Node& node) {
    return fmt::format(R"({{"column":"path","label":{}{}}})", json_string(node.name),
                       node.parent != 0 ? fmt::format(R"(,"parent":{})", node.parent - 1) : "");
  });
  std::vector<std::string> titles{json_string("path")};
  for (const Records::Metric& metric : table.metrics) titles.push_back(json_string(metric.title));
  if (table.has_ranks) titles.push_back(json_string(names::rank_column));
  file["columns"] = json_list(titles);
  file["column_metadata"] = json_list(titles, [&](const std::string& title) {
    return fmt::format(R"({{"is_value":{}}})", &title != titles.data());
  });

  std::string& data = file["data"] = "[";
  for (const Records::Record& record : table.records) {
    if (record.node == 0 && !table.root_is_outside) continue;
    data += data.size() > 1 ? ",[" : "[";
    data += record.node == 0 ? "null" : std::to_string(record.node - 1);
    for (std::size_t metric = 0; metric < table.metrics.size(); ++metric) {
      data += ',' + value_of(table, record, metric);
    }
    data += table.has_ranks ? fmt::format(",{}]", record.rank) : "]";
  }
  data += ']';
  return json_sorted_object(file) + '\n';
}

std::string as_json(const Records& table) {
  std::string text = "[\n" + json_sorted_object({{names::version_key, version()}});
  for (const Records::Record& record : table.records) {
    SortedMembers line;
    for (const auto& [metric, unused] : record.values) {
      line[table.metrics[metric].title] = value_of(table, record, metric);
    }
    if (record.node != 0)
      line["path"] = json_utf8_string(path_of(table, record.node, table.nodes.size()));
    if (table.has_ranks) line[names::rank_column] = std::to_string(record.rank);
    text += ",\n" + json_sorted_object(line);
  }
  text += "\n]\n";
  return text;
}

}  // namespace sonde::output
