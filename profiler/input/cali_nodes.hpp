// The lines of a .cali file, and its tree of nodes, of which some define attributes.
#pragma once

#include <functional>
#include <unordered_map>

#include "model/cali.hpp"
#include "model/table_file.hpp"

namespace sonde::input::cali {

using model::cali::Id;

/// A line such as `__rec=ctx,ref=4=7,attr=9,data=1.5`. Its functions throw BadFile.
class Line {
 public:
  explicit Line(std::string_view text);
  [[nodiscard]] const std::vector<std::string>& all(std::string_view key) const;
  [[nodiscard]] const std::string& one(std::string_view key) const;

 private:
  std::map<std::string, std::vector<std::string>, std::less<>> fields_;
};

/// Visits each line that does not start with `skipped`, and puts its number before a refusal.
void for_cali_lines(std::string_view text, std::string_view skipped,
                    const std::function<void(const Line&)>& visit);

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
  Nodes();
  void read(const Line& line);
  /// Once all nodes are read.
  void find_attributes();

  [[nodiscard]] const Node& node(const std::string& id) const;
  [[nodiscard]] const Attribute& attribute(const std::string& id) const;
  /// Null for a node that describes an attribute in the format's own terms.
  [[nodiscard]] const Attribute* attribute_of(const Node& node) const;

  /// In the order of the file, without the built-in ones.
  [[nodiscard]] const std::vector<const Node*>& all() const { return sequence_; }
  [[nodiscard]] const std::map<Id, Attribute>& attributes() const { return attributes_; }

 private:
  [[nodiscard]] Attribute described_by(const Node& name) const;

  std::unordered_map<Id, Node> nodes_;
  std::vector<const Node*> sequence_;
  std::map<Id, Attribute> attributes_;
};

}  // namespace sonde::input::cali
