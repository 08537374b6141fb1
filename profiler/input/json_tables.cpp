// json-split, and json: a list of records.
#include <fmt/core.h>

#include "input/builder.hpp"
#include "input/readers.hpp"
#include "model/names.hpp"
#include "support/numbers.hpp"

namespace sonde::input {
namespace {

namespace names = model::names;
using model::TableFile;

/// Gives the place of `field` to what the builder refuses.
template <class Work>
auto at(const Field& field, const Work& work) {
  try {
    return work();
  } catch (const BadFile& error) {
    field.refuse(error.what());
  }
}

/// `about` is what the file says of the column; it may be null.
TableFile::Heading metric_of(const std::string& name, const Field& about) {
  TableFile::Heading metric{name, "", ""};
  if (about.has("attribute.alias") && about["attribute.alias"].text() != name)
    metric.attribute = std::exchange(metric.title, about["attribute.alias"].text());
  for (const char* key : {"time.unit", "attribute.unit"}) {
    if (about.has(key)) metric.unit = about[key].text();
  }
  return metric;
}

/// Without `path`, each attribute has a column of its own, and how they nest is lost.
std::string path_column(const std::set<std::string>& columns, Builder& builder) {
  if (columns.contains("path")) return "path";
  for (const char* column :
       {"Path", "function", "region", "annotation", "phase", "loop", "mpi.function",
        "event.end#function", "event.end#region", "event.end#annotation", "event.end#loop"}) {
    if (!columns.contains(column)) continue;
    builder.remark(
        fmt::format("The file has no column 'path', so the tree is that of '{}'.", column));
    return column;
  }
  return "path";
}

/// A number may be in quotes.
void note_value(const TableFile::Heading& column, const Field& cell, Builder& builder,
                Reading& reading) {
  std::optional<double> number;
  if (cell.is_number()) {
    number = cell.number();
  } else if (cell.is_text() && (is_metric_name(column.title) || !column.attribute.empty() ||
                                is_order(column) || is_label_name(column.title))) {
    number = support::number_in<double>(cell.text());
  }
  at(cell, [&] {
    if (number) return builder.note(column, *number, reading);
    builder.note(column.attribute.empty() ? column.title : column.attribute, cell.spelled(),
                 reading);
  });
}

std::vector<std::string> steps_of(const std::string& path, bool has_escapes) {
  std::vector<std::string> names(1);
  for (std::size_t at = 0; at < path.size(); ++at) {
    if (path[at] == '/') {
      names.emplace_back();
    } else {
      names.back() += path[has_escapes && path[at] == '\\' && at + 1 < path.size() ? ++at : at];
    }
  }
  return names;
}

Table finished(Builder& builder, const model::Metadata& metadata, int newest_version) {
  Table table = builder.finish(metadata, newest_version);
  if (table.is_sondes) find_leaves(table);
  return table;
}

class SplitFile {
 public:
  explicit SplitFile(const Field& file) : file_(file), nodes_(file["nodes"]) {}

  Table read() {
    read_columns();
    nodes_.for_items([&](const Field& node) {
      const Field parent = node.optional("parent");
      if (!parent.is_null() && parent.whole() >= steps_.size())
        node.refuse("the node does not follow its parent");
      steps_.push_back({parent.is_null() ? std::nullopt : std::optional(parent.whole()), {}});
      // Sonde's files keep the order of their nodes, and those that have no record.
      if (file_.has(names::version_key)) place_of(steps_.size() - 1);
    });
    file_["data"].for_items([&](const Field& row) { read_row(row); });

    model::Metadata metadata;
    file_.for_members([&](const std::string& key, const Field& value) {
      if (key != "data" && key != "columns" && key != "column_metadata" && key != "nodes")
        metadata[key] = value.spelled();
    });
    return finished(builder_, metadata, names::table_version);
  }

 private:
  struct Column {
    TableFile::Heading metric;
    bool is_value;
  };

  /// A node of the file, which may be a step of a path or a label.
  struct Step {
    std::optional<std::size_t> parent;
    std::optional<PathId> place;  ///< in the table, once a path has passed through it
  };

  void read_columns() {
    const Field described = file_["column_metadata"];
    std::set<std::string> trees;
    file_["columns"].for_items([&](const Field& title) {
      const Field about = described[columns_.size()];
      const auto& [metric, is_value] = columns_.emplace_back(
          Column{metric_of(title.text(), about), about["is_value"].boolean()});
      if (is_value) at(title, [&, column = metric] { builder_.declare(column); });
      if (!is_value) trees.insert(metric.title);
    });
    path_ = path_column(trees, builder_);
  }

  PathId place_of(std::size_t index) {
    std::vector<std::size_t> waiting;
    std::optional<std::size_t> above = index;
    for (; above && !steps_[*above].place; above = steps_[*above].parent) waiting.push_back(*above);
    PathId place = above ? steps_[*above].place.value_or(0) : 0;
    for (; !waiting.empty(); waiting.pop_back()) {
      const Field node = nodes_[waiting.back()];
      const std::string label = node["label"].spelled();
      place = at(node, [&] { return builder_.path(place, label); });
      steps_[waiting.back()].place = place;
    }
    return place;
  }

  void read_row(const Field& row) {
    if (row.size() != columns_.size()) row.refuse("the row does not have a value for each column");
    Reading reading;
    for (std::size_t index = 0; index < columns_.size(); ++index) {
      const Field cell = row[index];
      const auto& [metric, is_value] = columns_[index];
      if (cell.is_null()) continue;
      if (is_value) {
        if (cell.is_text() && is_metric_name(metric.title) &&
            !support::number_in<double>(cell.text()))
          cell.refuse("expected a number");
        note_value(metric, cell, builder_, reading);
      } else if (cell.whole() >= steps_.size()) {
        cell.refuse("there is no such node");
      } else if (metric.title == path_) {
        reading.path = place_of(cell.whole());
      } else if (metric.title == call_path_attribute) {
        reading.call_path = place_of(cell.whole());
      } else {
        builder_.note(metric.title, nodes_[cell.whole()]["label"].spelled(), reading);
      }
    }
    at(row, [&] { builder_.add(std::move(reading)); });
  }

  const Field& file_;
  Field nodes_;
  Builder builder_;
  std::vector<Column> columns_;
  std::string path_;
  std::vector<Step> steps_;
};

}  // namespace

Table read_json_split(const Field& file) { return SplitFile(file).read(); }

Table read_json_records(const Field& file) {
  const Field records = file.is_list() ? file : file["records"];
  model::Metadata metadata;
  std::map<std::string, TableFile::Heading>
      described;  // a record has an alias in place of the name
  if (!file.is_list()) {
    file.optional("globals").for_members(
        [&](const std::string& key, const Field& value) { metadata[key] = value.spelled(); });
    file.optional("attributes").for_members([&](const std::string& name, const Field& about) {
      const TableFile::Heading metric = metric_of(name, about);
      described[name] = metric;
      described.emplace(metric.title, metric);
    });
  }
  std::set<std::string> keys;
  records.for_items([&](const Field& record) {
    record.for_members([&](const std::string& key, const Field&) { keys.insert(key); });
  });

  Builder builder;
  const std::string path = path_column(keys, builder);
  const bool has_escapes = keys.contains(names::version_key);
  std::map<std::uint64_t, PathId> by_id;
  const auto read_path = [&](const Field& record, const Field& value) {
    std::vector<std::string> steps = steps_of(value.text(), has_escapes);
    PathId found = model::root_path;
    if (const Field parent = record.optional(names::parent_key); !parent.is_null()) {
      if (!by_id.contains(parent.whole())) parent.refuse("the record does not follow its parent");
      found = by_id[parent.whole()];
      steps = {steps.back()};
    }
    for (const std::string& step : steps)
      found = at(value, [&] { return builder.path(found, step); });
    if (record.has(names::id_key)) by_id[record[names::id_key].whole()] = found;
    return found;
  };
  records.for_items([&](const Field& record) {
    Reading reading;
    record.for_members([&](const std::string& key, const Field& value) {
      if (value.is_null() || key == names::id_key || key == names::parent_key) return;
      if (key == names::version_key || key == "cali.caliper.version") {
        metadata[key] = value.spelled();
      } else if (key == path || key == call_path_attribute) {
        (key == path ? reading.path : reading.call_path) = read_path(record, value);
      } else if (value.is_number() || !metadata.contains(key)) {
        const auto found = described.find(key);
        note_value(found != described.end() ? found->second : TableFile::Heading{key, "", ""},
                   value, builder, reading);
      }
    });
    at(record, [&] { builder.add(std::move(reading)); });
  });
  return finished(builder, metadata, names::deep_json_version);
}

}  // namespace sonde::input
