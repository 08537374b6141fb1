// Caliper's own format. Profiles and traces are read alike: the records of a path add up.
#include <fmt/core.h>

#include <set>
#include <unordered_map>
#include <utility>

#include "input/builder.hpp"
#include "input/file.hpp"
#include "input/tables.hpp"
#include "model/cali.hpp"
#include "model/names.hpp"
#include "support/numbers.hpp"

namespace sonde::input {
namespace {

namespace names = model::names;
using namespace model::cali;
using Values = std::vector<std::string>;
using Fields = std::map<std::string, Values, std::less<>>;

Fields fields_of(std::string_view line) {
  Fields fields;
  Values words{""};
  for (std::size_t at = 0; at <= line.size(); ++at) {
    if (at == line.size() || line[at] == ',') {
      fields[words[0]].assign(words.begin() + 1, words.end());
      words = {""};
    } else if (line[at] == '=') {
      words.emplace_back();
    } else if (line[at] != '\\') {
      words.back() += line[at];
    } else if (++at < line.size()) {
      words.back() += line[at] == 'n' ? '\n' : line[at];
    } else {
      throw BadFile("the line ends in a backslash");
    }
  }
  return fields;
}

const Values& all_of(const Fields& fields, std::string_view key) {
  static const Values none;
  const auto found = fields.find(key);
  return found == fields.end() ? none : found->second;
}

const std::string& one_of(const Fields& fields, std::string_view key) {
  const Values& values = all_of(fields, key);
  if (values.size() != 1) throw BadFile(fmt::format("expected one value of '{}'", key));
  return values[0];
}

Id id_of(const std::string& text) {
  if (const auto id = support::number_in<Id>(text)) return *id;
  throw BadFile(fmt::format("expected a whole number, not '{}'", text.substr(0, 40)));
}

/// What a node and those above it say, so that no record has to walk up a chain.
struct Node {
  const Node* parent = nullptr;
  const Node* attribute = nullptr;  ///< null for those of the format itself
  std::string data;
  bool is_attribute = false;
  // Of an attribute:
  bool is_number = false;
  std::uint64_t flags = 0;
  const Node* alias = nullptr;
  const Node* unit = nullptr;
  // Of a value:
  std::size_t path = 0;
  bool is_call_path = false;
  std::array<const Node*, 4> labels{};  ///< the nearest with each of `label_attributes`
};

constexpr std::array label_attributes{names::rank_column, names::activity_attribute,
                                      names::kernel_attribute, "spot.channel"};

class CaliFile {
 public:
  CaliFile() {
    for (Id id = 0; id < first_id; ++id) nodes_[id].is_number = id == 1 || id == 2 || id == 5;
  }

  void read(std::string_view line) {
    const Fields fields = fields_of(line);
    const std::string& kind = one_of(fields, "__rec");
    if (kind == "node") return read_node(fields);
    if (all_of(fields, "attr").size() != all_of(fields, "data").size()) {
      throw BadFile("the attributes and the data differ in number");
    }
    if (kind == "ctx") return read_record(fields);
    if (kind != "globals") throw BadFile(fmt::format("unknown record '{}'", kind.substr(0, 40)));
    read_globals(fields);
  }

  model::Records finish() {
    if (!has_globals_) throw BadFile("it ends before its metadata: the file is cut short");
    return builder_.finish(metadata_);
  }

 private:
  const Node& node_of(const std::string& id) const {
    const auto found = nodes_.find(id_of(id));
    if (found == nodes_.end()) throw BadFile(fmt::format("node {} is not defined", id));
    return found->second;
  }

  const Node& attribute_of(const std::string& id) const {
    const Node& node = node_of(id);
    if (!node.is_attribute) throw BadFile(fmt::format("node {} is no attribute", id));
    return node;
  }

  void read_node(const Fields& fields) {
    const Node* parent = fields.contains("parent") ? &node_of(one_of(fields, "parent")) : nullptr;
    const Id attribute = id_of(one_of(fields, "attr"));
    const Node* described_by =
        attribute < first_id ? nullptr : &attribute_of(one_of(fields, "attr"));
    const auto [place, is_new] = nodes_.try_emplace(id_of(one_of(fields, "id")));
    if (!is_new) throw BadFile(fmt::format("node {} is defined twice", place->first));

    Node& node = place->second;
    if (parent != nullptr) {
      node = {parent,        nullptr,       "",           false,        parent->is_number,
              parent->flags, parent->alias, parent->unit, parent->path, parent->is_call_path,
              parent->labels};
    }
    node.attribute = described_by;
    node.data = one_of(fields, "data");
    node.is_attribute = attribute == name_attribute;
    if (attribute == flags_attribute) node.flags = id_of(node.data);
    if (node.is_attribute && is_metric(node)) builder_.metric(metric_of(node));
    if (described_by != nullptr) interpret(node, *described_by);
  }

  void interpret(Node& node, const Node& attribute) {
    const std::string& name = attribute.data;
    if (name == "attribute.alias") node.alias = &node;
    if (name == "attribute.unit" || name == "time.unit") node.unit = &node;
    for (std::size_t label = 0; label < label_attributes.size(); ++label) {
      if (name == label_attributes[label]) node.labels[label] = &node;
    }
    node.is_call_path = node.is_call_path || name == "source.function#callpath.address";
    if ((attribute.flags & nested) == 0 && name != "source.function#callpath.address") return;
    const auto* kind = std::ranges::find(names::row_attributes,
                                         name == "cuda.driverAPI" ? "cuda.runtimeAPI" : name);
    node.path =
        builder_.node(node.path, node.data,
                      kind == names::row_attributes.end()
                          ? model::RowKind::region
                          : static_cast<model::RowKind>(kind - names::row_attributes.begin()));
  }

  void read_record(const Fields& fields) {
    Reading reading;
    bool has_call_path = false;
    for (const std::string& id : all_of(fields, "ref")) {
      const Node& node = node_of(id);
      if (node.path != 0 && !std::exchange(has_call_path, has_call_path || node.is_call_path))
        reading.node = node.path;
      for (const Node* label : node.labels) {
        if (label == nullptr) continue;
        // Spot's other channels repeat the time by loop iteration.
        if (label->attribute->data == "spot.channel" && label->data != "regionprofile") return;
        builder_.note(label->attribute->data, label->data, reading);
      }
    }
    const Values& data = all_of(fields, "data");
    for (std::size_t index = 0; index < data.size(); ++index) {
      read_value(attribute_of(all_of(fields, "attr")[index]), data[index], reading);
    }
    builder_.add(reading);
  }

  /// In old files no flag tells a metric from a number that only labels a record.
  static bool is_metric(const Node& attribute) {
    const std::string& name = attribute.data;
    const bool is_aggregate = name.find('#') != name.npos && name.find("iteration#") == name.npos &&
                              !name.starts_with("event.");
    return attribute.is_number && (attribute.flags & (hidden | global)) == 0 &&
           name != names::rank_column &&
           ((attribute.flags & summable) != 0 || is_aggregate || name == "count" ||
            name.starts_with("time."));
  }

  static model::Records::Metric metric_of(const Node& attribute) {
    const std::string unit = attribute.unit != nullptr ? attribute.unit->data : "";
    if (attribute.alias == nullptr) return {attribute.data, "", unit};
    return {attribute.alias->data, attribute.data, unit};
  }

  void read_value(const Node& attribute, const std::string& text, Reading& reading) {
    if (!is_metric(attribute)) return builder_.note(attribute.data, text, reading);
    if (text.ends_with("nan") || text.ends_with("inf")) return;
    const auto value = support::number_in<double>(text);
    if (!value) throw BadFile(fmt::format("expected a number, not '{}'", text.substr(0, 40)));
    builder_.note(metric_of(attribute), *value, reading);
  }

  void read_globals(const Fields& fields) {
    has_globals_ = true;
    for (const std::string& id : all_of(fields, "ref")) {
      for (const Node* node = &node_of(id); node != nullptr && seen_.insert(node).second;
           node = node->parent) {
        if (node->attribute != nullptr) metadata_.emplace(node->attribute->data, node->data);
      }
    }
    const Values& data = all_of(fields, "data");
    for (std::size_t index = 0; index < data.size(); ++index) {
      metadata_[attribute_of(all_of(fields, "attr")[index]).data] = data[index];
    }
  }

  Builder builder_;
  std::unordered_map<Id, Node> nodes_;
  model::Metadata metadata_;
  std::set<const Node*> seen_;  ///< in the metadata
  bool has_globals_ = false;
};

}  // namespace

model::Records read_cali(std::string_view text) {
  CaliFile file;
  for_lines(text, [&](std::string_view line) { file.read(line); });
  return file.finish();
}

}  // namespace sonde::input
