// The lines of a .cali file, and its tree of nodes, of which some define attributes.
#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <functional>
#include <unordered_map>

#include "input/file.hpp"
#include "model/cali.hpp"
#include "model/table_file.hpp"
#include "support/numbers.hpp"

namespace sonde::input::cali {

using namespace model::cali;

inline Id id_of(const std::string& text) {
  if (const auto id = support::number_in<Id>(text)) return *id;
  throw BadFile(fmt::format("expected a whole number, not '{}'", text.substr(0, 40)));
}

inline bool ends_in_escape(std::string_view line) {
  return (line.size() - (line.find_last_not_of('\\') + 1)) % 2 == 1;
}

using model::cali::Id;

/// A line such as `__rec=ctx,ref=4=7,attr=9,data=1.5`. Its functions throw BadFile.
class Line {
 public:
  explicit Line(std::string_view text) {
    std::vector<std::string> words{""};
    for (std::size_t at = 0; at <= text.size(); ++at) {
      if (at == text.size() || text[at] == ',') {
        fields_[words[0]].assign(words.begin() + 1, words.end());
        words = {""};
      } else if (text[at] == '=') {
        words.emplace_back();
      } else if (text[at] != '\\') {
        words.back() += text[at];
      } else if (++at < text.size()) {
        words.back() += text[at] == 'n' ? '\n' : text[at];
      }
    }
  }

  [[nodiscard]] const std::vector<std::string>& all(std::string_view key) const {
    static const std::vector<std::string> none;
    const auto found = fields_.find(key);
    return found == fields_.end() ? none : found->second;
  }

  [[nodiscard]] const std::string& one(std::string_view key) const {
    const std::vector<std::string>& values = all(key);
    if (values.size() != 1) throw BadFile(fmt::format("expected one value of '{}'", key));
    return values[0];
  }

 private:
  std::map<std::string, std::vector<std::string>, std::less<>> fields_;
};

/// Visits each line that does not start with `skipped`, and puts its number before a refusal.
inline void for_cali_lines(std::string_view text, std::string_view skipped,
                           const std::function<void(const Line&)>& visit) {
  std::string begun;  // old versions write a line break in a value as it is, after a backslash
  for_lines(text, [&](std::string_view line) {
    if (ends_in_escape(line)) {
      begun.append(line) += 'n';
      return;
    }
    if (!begun.empty() && line.starts_with("__rec="))
      throw BadFile("the line before ends in a backslash");
    if (!begun.empty()) line = begun.append(line);
    line = without_end_spaces(line);
    line.remove_prefix(std::min(line.find_first_not_of(" \t"), line.size()));
    if (!line.empty() && !line.starts_with(skipped)) visit(Line(line));
    begun.clear();
  });
  if (!begun.empty()) throw BadFile("the last line ends in a backslash");
}

struct Node {
  Id id = 0;
  Id attribute = 0;
  const Node* parent = nullptr;
  std::string data;
  std::size_t depth = 0;
};

struct Attribute {
  std::string name;
  Id type = 0;
  std::uint64_t flags = 0;  ///< of model::cali::Flags
  model::TableFile::Heading metric;

  [[nodiscard]] bool has_any(std::uint64_t some) const { return (flags & some) != 0; }
};

/// A node follows its parent, but in old files its attribute may be defined after it.
class Nodes {
 public:
  Nodes() {
    for (Id id = 0; id < first_id; ++id) nodes_[id] = {id, type_attribute, nullptr, "", 0};
  }

  void read(const Line& line) {
    Node made{id_of(line.one("id")), id_of(line.one("attr")), nullptr,
              fmt::to_string(fmt::join(line.all("data"), "="))};
    if (!line.all("parent").empty()) {
      made.parent = &node(line.one("parent"));
      made.depth = made.parent->depth + 1;
    }
    if (made.depth >= limit::path_depth)
      throw BadFile(fmt::format("regions are nested more than {} deep", limit::path_depth));
    if (made.attribute == flags_attribute) id_of(made.data);

    // The oldest files spell out the built-in nodes, and have one fewer.
    const bool is_built_in = made.attribute == type_attribute || made.attribute == name_attribute;
    if (made.id < first_id && is_built_in && (made.id <= flags_attribute || made.data == "ptr"))
      return;
    const auto [place, is_new] = nodes_.try_emplace(made.id, made);
    Node& known = place->second;
    if (is_new || (made.id == first_id - 1 && known.attribute == type_attribute)) {
      sequence_.push_back(&(known = std::move(made)));
    } else if (std::tie(known.attribute, known.parent, known.data) !=
               std::tie(made.attribute, made.parent, made.data)) {
      throw BadFile(fmt::format("node {} is defined twice", made.id));
    }
  }

  /// Once all nodes are read.
  void find_attributes() {
    for (const Node* one : sequence_) {
      if (one->attribute == name_attribute) attributes_[one->id] = described_by(*one);
    }
  }

  [[nodiscard]] const Node& node(const std::string& id) const {
    const auto found = nodes_.find(id_of(id));
    if (found == nodes_.end()) throw BadFile(fmt::format("node {} is not defined", id));
    return found->second;
  }

  [[nodiscard]] const Attribute& attribute(const std::string& id) const {
    const auto found = attributes_.find(node(id).id);
    if (found == attributes_.end()) throw BadFile(fmt::format("node {} is no attribute", id));
    return found->second;
  }

  /// Null for a node that describes an attribute in the format's own terms.
  [[nodiscard]] const Attribute* attribute_of(const Node& node) const {
    if (node.attribute >= name_attribute && node.attribute <= flags_attribute) return nullptr;
    return &attribute(std::to_string(node.attribute));
  }

  /// In the order of the file, without the built-in ones.
  [[nodiscard]] const std::vector<const Node*>& all() const { return sequence_; }
  [[nodiscard]] const std::map<Id, Attribute>& attributes() const { return attributes_; }

 private:
  /// What the nodes above its name say, the nearest first.
  [[nodiscard]] Attribute described_by(const Node& name) const {
    constexpr std::size_t most_properties = 64;
    if (name.depth > most_properties)
      throw BadFile(fmt::format("node {}: an attribute has too many properties", name.id));
    Attribute made{name.data, 0, 0, {name.data, "", ""}};
    for (const Node* above = name.parent; above != nullptr; above = above->parent) {
      if (above->attribute == type_attribute) made.type = above->id;
      if (above->attribute == flags_attribute) made.flags |= id_of(above->data);
      const auto property = nodes_.find(above->attribute);
      if (property == nodes_.end()) continue;
      const std::string& key = property->second.data;
      if (key == "class.aggregatable" && above->data != "false") made.flags |= summable;
      if (key == "attribute.alias" && made.metric.attribute.empty())
        made.metric = {above->data, name.data, made.metric.unit};
      if ((key == "attribute.unit" || key == "time.unit") && made.metric.unit.empty())
        made.metric.unit = above->data.substr(0, above->data.find('\0'));
    }
    return made;
  }

  std::unordered_map<Id, Node> nodes_;
  std::vector<const Node*> sequence_;
  std::map<Id, Attribute> attributes_;
};

}  // namespace sonde::input::cali
