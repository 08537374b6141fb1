// json-split, which Hatchet's GraphFrame.from_caliper reads, and json, a list of records.
#include "model/names.hpp"
#include "output/encodings.hpp"
#include "output/json_text.hpp"

namespace sonde::output {
namespace {

namespace names = model::names;
using model::PathId;
using model::root_path;
using model::TableFile;

std::string value_of(const TableFile& table, const TableFile::Metric& metric, std::size_t record) {
  const double* value = metric.values.find(record);
  if (value == nullptr) return "null";
  const bool is_count = table.tree.kind(table.records[record].path) == model::FrameKind::kernel &&
                        (metric.title == "Calls" || metric.title == "Visits");
  return is_count ? std::to_string(std::llround(*value)) : json_exact_number(*value);
}

void append_nodes(const model::CallTree& tree, std::string& text) {
  text += '[';
  for (PathId path = 1; path < tree.size(); ++path) {
    append(separated(text), R"({{"column":"path","label":{})", json_string(tree[path].name));
    if (tree.parent(path) != root_path) append(text, R"(,"parent":{})", tree.parent(path) - 1);
    text += '}';
  }
  text += ']';
}

void append_data(const TableFile& table, std::string& text) {
  text += '[';
  for (std::size_t record = 0; record < table.records.size(); ++record) {
    const auto [path, rank] = table.records[record];
    if (path == root_path && !table.root_is_outside) continue;
    separated(text).append("[").append(path == root_path ? "null" : std::to_string(path - 1));
    for (const TableFile::Metric& metric : table.metrics)
      separated(text) += value_of(table, metric, record);
    if (table.has_ranks) append(text, ",{}", rank);
    text += ']';
  }
  text += ']';
}

}  // namespace

/// Column 0 is the path. Hatchet rejects a null in any other column of labels, so kernels are
/// nodes of the path and not a column of their own.
std::string as_json_split(const TableFile& table) {
  SortedMembers file;
  for (const auto& [key, value] : table.metadata) {
    const bool is_reserved =
        key == "data" || key == "columns" || key == "column_metadata" || key == "nodes";
    file[(is_reserved ? names::reserved_prefix : "") + key] = json_string(value);
  }
  file[names::version_key] = json_string(std::to_string(names::table_version));

  std::vector<std::string> titles{json_string("path")};
  for (const TableFile::Metric& metric : table.metrics) titles.push_back(json_string(metric.title));
  if (table.has_ranks) titles.push_back(json_string(names::rank_column));
  file["columns"] = json_list(titles);
  file["column_metadata"] = json_list(titles, [&](const std::string& title) {
    return fmt::format(R"({{"is_value":{}}})", &title != titles.data());
  });

  file["data"] = file["nodes"] = "";
  std::string text;
  text.reserve(room_for(table.records.size(), 100 + 20 * table.metrics.size()));
  append_sorted_object(text, file, [&](const std::string& key) {
    key == "data" ? append_data(table, text) : append_nodes(table.tree, text);
  });
  text += '\n';
  return text;
}

std::string as_json(const TableFile& table) {
  constexpr std::size_t longest_path = 256;  // or the file would grow as the square of the depth
  std::vector<std::uint32_t> depths(table.tree.size());
  std::vector<bool> is_shallow(table.tree.size(), true);
  for (PathId path = 1; path < table.tree.size(); ++path) {
    depths[path] = depths[table.tree.parent(path)] + 1;
    if (depths[path] > longest_path) is_shallow[path] = is_shallow[table.tree.parent(path)] = false;
  }
  const int version =
      std::ranges::max(depths) > longest_path ? names::deep_json_version : names::table_version;
  std::string text = fmt::format("[\n{{\"{}\":\"{}\"}}", names::version_key, version);
  text.reserve(room_for(table.records.size(), 100 + 40 * table.metrics.size()));
  for_each_with_parents(table, is_shallow, [&](PathId path, int rank, std::size_t record) {
    SortedMembers line;
    for (const TableFile::Metric& metric : table.metrics) {
      if (metric.values.find(record) != nullptr)
        line[metric.title] = value_of(table, metric, record);
    }
    if (path != root_path)
      line["path"] = json_utf8_string(path_text(table.tree, path, longest_path));
    if (!is_shallow[path]) line[names::id_key] = std::to_string(path);
    if (depths[path] > longest_path)
      line[names::parent_key] = std::to_string(table.tree.parent(path));
    if (table.has_ranks) line[names::rank_column] = std::to_string(rank);
    append_sorted_object(text += ",\n", line);
  });
  text += "\n]\n";
  return text;
}

}  // namespace sonde::output
