// The records of Caliper's own format. Profiles and traces are read alike: those of a path combine.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <unordered_set>

#include "input/builder.hpp"
#include "input/cali_nodes.hpp"
#include "input/readers.hpp"
#include "support/numbers.hpp"

namespace sonde::input {
namespace {

using namespace model::cali;
using cali::Attribute;
using cali::Line;
using cali::Node;

constexpr std::string_view version_attribute = "cali.caliper.version";

/// In old files no flag tells a metric from a number that only labels a record.
bool is_metric(const Attribute& attribute) {
  const bool is_number =
      attribute.type == int_type || attribute.type == whole_type || attribute.type == double_type;
  return is_number && !attribute.has_any(hidden | global) &&
         (attribute.has_any(summable) || is_metric_name(attribute.name) ||
          is_order(attribute.metric) || attribute.name == "loop.iterations");
}

/// What a node and those above it say, so that no record has to walk up a chain.
struct Context {
  PathId path = 0;
  std::pair<bool, Id> nesting{};  ///< of its outermost region: the process's come first
  PathId call_path = 0;
  bool ends_no_region = false;
  std::vector<const Node*> labels;  ///< the nearest of each attribute that the builder understands
};

class CaliFile {
 public:
  explicit CaliFile(std::string_view text) {
    cali::for_cali_lines(text, "__rec=ctx,", [&](const Line& line) {
      if (line.one("__rec") == "node") nodes_.read(line);
    });
    nodes_.find_attributes();
    find_regions();
    for (const Node* node : nodes_.all()) {
      try {
        interpret(*node);
      } catch (const BadFile& error) {
        throw BadFile(fmt::format("node {}: {}", node->id, error.what()));
      }
    }
    cali::for_cali_lines(text, "__rec=node,", [&](const Line& line) { read(line); });
    if (!has_globals_) check_end(text);
  }

  Table finish() { return builder_.finish(metadata_); }

 private:
  /// In the oldest files no attribute is marked as nested.
  void find_regions() {
    const auto take = [&](auto is_region) {
      for (const auto& [id, attribute] : nodes_.attributes()) {
        if (!attribute.has_any(hidden) && is_region(attribute)) regions_.insert(attribute.name);
      }
    };
    take([](const Attribute& one) { return one.has_any(nested); });
    if (!regions_.empty()) return;
    take([](const Attribute& one) {
      return one.type == string_type && !one.has_any(as_value | no_events | global) &&
             !one.name.starts_with("cali.") && !one.name.ends_with(".unit") &&
             one.name.find('#') == std::string::npos && !Builder::is_understood(one.name);
    });
    if (regions_.empty()) return;
    builder_.remark(fmt::format(
        "The file does not say which attributes are regions. These were taken for them, the first "
        "defined as the outermost: {}.",
        fmt::join(regions_, ", ")));
  }

  [[nodiscard]] bool ends_no_region(std::string_view attribute) const {
    return (attribute.starts_with("event.end#") || attribute.starts_with("event.set#")) &&
           !regions_.contains(attribute.substr(attribute.find('#') + 1));
  }

  void interpret(const Node& node) {
    const Attribute* attribute = nodes_.attribute_of(node);
    if (node.attribute == name_attribute && is_metric(nodes_.attributes().at(node.id))) {
      metrics_.insert(&nodes_.attributes().at(node.id));
      builder_.declare(nodes_.attributes().at(node.id).metric);
    }
    Context& context = contexts_[&node] = contexts_[node.parent];
    if (attribute == nullptr || attribute->has_any(hidden)) return;
    const std::string& name = attribute->name;
    if (name == call_path_attribute) {
      context.call_path = builder_.path(context.call_path, node.data);
    } else if (regions_.contains(name)) {
      if (context.path == 0)
        context.nesting = {(attribute->flags & scope) != of_process, node.attribute};
      context.path = builder_.path(context.path, model::frame_of_attribute(name, node.data));
    } else if (Builder::is_understood(name)) {
      std::erase_if(context.labels,
                    [&](const Node* label) { return nodes_.attribute_of(*label)->name == name; });
      context.labels.push_back(&node);
    } else if (ends_no_region(name)) {
      context.ends_no_region = true;
    }
  }

  /// Labels that no record needs are looked at once.
  void note_other_labels(const Node* node) {
    for (; node != nullptr && in_records_.insert(node).second; node = node->parent) {
      const Attribute* attribute = nodes_.attribute_of(*node);
      if (attribute == nullptr || attribute->has_any(hidden)) continue;
      const std::string& name = attribute->name;
      if (attribute->has_any(global) || name == version_attribute) {
        from_records_.emplace(name, node->data);
      } else if (name != call_path_attribute && !regions_.contains(name) &&
                 !Builder::is_understood(name)) {
        Reading unused;
        builder_.note(name, node->data, unused);
      }
    }
  }

  void read(const Line& line) {
    const std::string& kind = line.one("__rec");
    if (kind == "node") return;
    if (line.all("attr").size() != line.all("data").size())
      throw BadFile("the attributes and the data differ in number");
    if (kind == "ctx") return read_record(line);
    if (kind != "globals") throw BadFile(fmt::format("unknown record '{}'", kind.substr(0, 40)));
    read_globals(line);
  }

  void read_record(const Line& line) {
    Reading reading;
    std::multimap<std::pair<bool, Id>, PathId> paths;
    for (const std::string& id : line.all("ref")) {
      const Node& node = nodes_.node(id);
      const Context& context = contexts_[&node];
      if (context.path != 0) paths.emplace(context.nesting, context.path);
      if (context.call_path != 0) reading.call_path = context.call_path;
      if (context.ends_no_region) reading.ends_no_region = true;
      for (const Node* label : context.labels)
        builder_.note(nodes_.attribute_of(*label)->name, label->data, reading);
      note_other_labels(&node);
    }
    for (const auto& [nesting, path] : paths) reading.path = builder_.graft(reading.path, path);
    const std::vector<std::string>& data = line.all("data");
    for (std::size_t index = 0; index < data.size(); ++index)
      read_value(nodes_.attribute(line.all("attr")[index]), data[index], reading);
    builder_.add(std::move(reading));
  }

  void read_value(const Attribute& attribute, const std::string& text, Reading& reading) {
    if (attribute.has_any(hidden)) return;
    if (!metrics_.contains(&attribute)) {
      if (ends_no_region(attribute.name)) reading.ends_no_region = true;
      return builder_.note(attribute.name, text, reading);
    }
    if (text.ends_with("nan") || text.ends_with("inf"))
      return builder_.pass_over(attribute.metric.title + " where it is not finite");
    const auto value = support::number_in<double>(text);
    if (!value) throw BadFile(fmt::format("expected a number, not '{}'", text.substr(0, 40)));
    builder_.note(attribute.metric, *value, reading);
  }

  void read_globals(const Line& line) {
    has_globals_ = true;
    for (const std::string& id : line.all("ref")) {
      for (const Node* node = &nodes_.node(id); node != nullptr && in_globals_.insert(node).second;
           node = node->parent) {
        if (const Attribute* attribute = nodes_.attribute_of(*node))
          metadata_.emplace(attribute->name, node->data);
      }
    }
    const std::vector<std::string>& data = line.all("data");
    for (std::size_t index = 0; index < data.size(); ++index)
      metadata_[nodes_.attribute(line.all("attr")[index]).name] = data[index];
  }

  /// Metadata comes last, but the first versions wrote none. They had no aliases either.
  void check_end(std::string_view text) {
    const bool is_recent = std::ranges::any_of(nodes_.attributes(), [](const auto& entry) {
      return entry.second.has_any(global) || entry.second.name == "attribute.alias";
    });
    if (is_recent || !text.ends_with('\n'))
      throw BadFile("it ends before its metadata: the file is cut short");
    metadata_ = from_records_;
    builder_.remark("The file has no record of metadata. Either it is old, or it is cut short.");
  }

  cali::Nodes nodes_;
  Builder builder_;
  std::set<std::string, std::less<>> regions_;  ///< the attributes that make up the paths
  std::unordered_set<const Attribute*> metrics_;
  std::unordered_map<const Node*, Context> contexts_;
  std::unordered_set<const Node*> in_records_;
  std::unordered_set<const Node*> in_globals_;
  model::Metadata metadata_;
  model::Metadata from_records_;  ///< metadata that records repeat
  bool has_globals_ = false;
};

}  // namespace

Table read_cali(std::string_view text) { return CaliFile(text).finish(); }

}  // namespace sonde::input
