// The text of a .cali file: a tree of nodes, of which some define attributes, and records that name
// them.
#pragma once

#include <set>

#include "model/cali.hpp"
#include "model/names.hpp"
#include "model/profile.hpp"
#include "output/json_text.hpp"

namespace sonde::output {

class CaliText {
 public:
  using Id = model::cali::Id;

  /// The data is not last, where readers would drop it if it were empty.
  Id node(Id its_attribute, std::string_view data, std::optional<Id> parent = {}) {
    append(text, "__rec=node,id={},data=", next_);
    for (const char c : support::printable(data)) {
      if (c == '\\' || c == ',' || c == '=') text += '\\';
      text += c;
    }
    append(text, ",attr={}", its_attribute);
    if (parent) append(text, ",parent={}", *parent);
    text += '\n';
    return next_++;
  }

  /// A name that is taken gets the prefix.
  Id attribute(std::string name, Id type, int flags, const char* prefix = "metric.") {
    using namespace model::cali;
    while (name.empty() || !taken_.insert(name).second) name.insert(0, prefix);
    return node(name_attribute, name, node(flags_attribute, std::to_string(flags), type));
  }

  /// The nested attribute for the rows of a frame's kind and source.
  Id attribute_of(const model::Frame& frame) {
    using namespace model::cali;
    const auto [known, is_new] = kinds_.try_emplace({frame.kind, std::string(frame.source)});
    if (is_new) known->second = attribute(kind_attribute(frame), string_type, of_thread | nested);
    return known->second;
  }

  /// The last record of a file.
  void put_globals(const model::Metadata& metadata) {
    using namespace model::cali;
    std::vector<Id> values;
    for (const auto& [key, value] : metadata) {
      const Id name = attribute(key, string_type, of_process | no_events | global,
                                model::names::reserved_prefix);
      values.push_back(node(name, value));
    }
    text += fmt::format("__rec=globals,ref={}\n", fmt::join(values, "="));
  }

  std::string text;

 private:
  Id next_ = model::cali::first_id;
  std::set<std::string> taken_{"path", "cali.attribute.name", "cali.attribute.type",
                               "cali.attribute.prop"};
  std::map<std::pair<model::FrameKind, std::string>, Id> kinds_;
};

}  // namespace sonde::output
