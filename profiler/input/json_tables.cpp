// json-split, and json: a list of records.
#include "input/builder.hpp"
#include "input/tables.hpp"
#include "model/names.hpp"

namespace sonde::input {
namespace {

using model::Records;

/// Gives the place of `field` to what the builder refuses.
template <class Work>
auto at(const Field& field, Work work) {
  try {
    return work();
  } catch (const BadFile& error) {
    field.refuse(error.what());
  }
}

struct Column {
  Records::Metric metric;
  bool is_value;
};

std::vector<Column> read_columns(const Field& file) {
  std::vector<Column> columns;
  const Field described = file["column_metadata"];
  file["columns"].for_items([&](const Field& title) {
    const Field about = described[columns.size()];
    Records::Metric metric{title.text(), "", ""};
    if (about.has("attribute.alias") && about["attribute.alias"].text() != metric.title) {
      metric.attribute = std::exchange(metric.title, about["attribute.alias"].text());
    }
    for (const char* key : {"time.unit", "attribute.unit"}) {
      if (about.has(key)) metric.unit = about[key].text();
    }
    columns.push_back({metric, about["is_value"].boolean()});
  });
  return columns;
}

/// Profiles of samples have their call paths in a column of another name.
std::size_t path_column(const std::vector<Column>& columns, const Field& file) {
  for (const char* title : {"source.function#callpath.address", "path"}) {
    for (std::size_t index = 0; index < columns.size(); ++index) {
      if (!columns[index].is_value && columns[index].metric.title == title) return index;
    }
  }
  file["columns"].refuse("there is no column 'path'");
}

std::size_t read_path(const std::string& path, bool has_escapes, Builder& builder) {
  std::size_t node = 0;
  std::string name;
  for (std::size_t at = 0; at < path.size(); ++at) {
    if (path[at] == '/') {
      node = builder.node(node, std::exchange(name, ""));
    } else {
      name += path[has_escapes && path[at] == '\\' && at + 1 < path.size() ? ++at : at];
    }
  }
  return builder.node(node, name);
}

}  // namespace

Records read_json_split(const Field& file) {
  Builder builder;
  const std::vector<Column> columns = read_columns(file);
  const std::size_t path = path_column(columns, file);
  for (const Column& column : columns) {
    if (column.is_value && column.metric.title != model::names::rank_column) {
      at(file["columns"], [&] { return builder.metric(column.metric); });
    }
  }

  const Field nodes = file["nodes"];
  std::vector<std::size_t> places;  // of the nodes that are steps of a path
  nodes.for_items([&](const Field& node) {
    const bool is_step = !node.has("column") || node["column"].text() == columns[path].metric.title;
    const Field parent = node.optional("parent");
    if (!parent.is_null() && parent.whole() >= places.size())
      node.refuse("the node does not follow its parent");
    const std::size_t above = parent.is_null() ? 0 : places[parent.whole()];
    const std::string label = node["label"].spelled();
    places.push_back(is_step ? at(node, [&] { return builder.node(above, label); }) : 0);
  });

  file["data"].for_items([&](const Field& row) {
    if (row.size() != columns.size()) row.refuse("the row does not have a value for each column");
    Reading reading;
    for (std::size_t index = 0; index < columns.size(); ++index) {
      const Field cell = row[index];
      const auto& [metric, is_value] = columns[index];
      if (cell.is_null()) continue;
      if (!is_value && cell.whole() >= places.size()) cell.refuse("there is no such node");
      if (index == path) {
        reading.node = places[cell.whole()];
      } else if (!is_value) {
        builder.note(metric.title, nodes[cell.whole()]["label"].spelled(), reading);
      } else {
        builder.note(metric, cell.number(), reading);
      }
    }
    at(row, [&] { builder.add(reading); });
  });

  model::Metadata metadata;
  file.for_members([&](const std::string& key, const Field& value) {
    if (key != "data" && key != "columns" && key != "column_metadata" && key != "nodes")
      metadata[key] = value.spelled();
  });
  return builder.finish(metadata);
}

Records read_json_list(const Field& file) {
  Builder builder;
  model::Metadata metadata;
  file.for_items([&](const Field& record) {
    Reading reading;
    record.for_members([&](const std::string& key, const Field& value) {
      if (key == model::names::version_key) metadata[key] = value.spelled();
      if (value.is_number())
        return at(value, [&] { builder.note({key, "", ""}, value.number(), reading); });
      if (key != "path") return builder.note(key, value.spelled(), reading);
      const std::string& path = value.text();
      reading.node = at(value, [&] { return read_path(path, !metadata.empty(), builder); });
    });
    at(record, [&] { builder.add(reading); });
  });
  return builder.finish(metadata);
}

}  // namespace sonde::input
