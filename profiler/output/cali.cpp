// Caliper's own format: a tree of nodes, of which some define attributes, and records that name
// them.
#include <fmt/format.h>

#include <cmath>
#include <set>
#include <span>

#include "model/cali.hpp"
#include "model/names.hpp"
#include "output/encodings.hpp"
#include "output/json_text.hpp"
#include "support/text.hpp"

namespace sonde::output {
namespace {

namespace names = model::names;
using model::FrameKind;
using model::PathId;
using model::TableFile;
using namespace model::cali;

class CaliFile {
 public:
  explicit CaliFile(const TableFile& table) : table_(table) {}

  std::string run() {
    text_.reserve(room_for(table_.records.size(), 120 + 20 * table_.metrics.size()));
    alias_ = attribute("attribute.alias", string_type, no_events);
    unit_ = attribute("attribute.unit", string_type, no_events);
    if (table_.has_ranks)
      rank_ = attribute(names::rank_column, int_type, as_value | of_process | no_events);
    if (table_.metadata.contains("spot.channels") || table_.metadata.contains("spot.metrics") ||
        !table_.channels.empty()) {
      channel_name_ = attribute(channel_attribute, string_type, no_events);
      channel_ = node(channel_name_, tree_channel);
    }
    define_paths();
    for (const TableFile::Metric& metric : table_.metrics)
      metrics_.push_back(define(metric, is_count(metric) ? whole_type : double_type));
    order_ = define({"Node order", channel_ ? "min#min#aggregate.slot" : "min#aggregate.slot", ""},
                    whole_type);
    for (std::size_t record = 0; record < table_.records.size(); ++record) put(record);
    for (const auto& [name, channel] : table_.channels) put(name, channel);
    put_metadata();
    return std::move(text_);
  }

 private:
  /// The data is not last, where readers would drop it if it were empty.
  Id node(Id its_attribute, std::string_view data, std::optional<Id> parent = {}) {
    append(text_, "__rec=node,id={},data=", next_);
    for (const char c : support::printable(data)) {
      if (c == '\\' || c == ',' || c == '=') text_ += '\\';
      text_ += c;
    }
    append(text_, ",attr={}", its_attribute);
    if (parent) append(text_, ",parent={}", *parent);
    text_ += '\n';
    return next_++;
  }

  Id attribute(std::string name, Id type, int flags, const char* prefix = "metric.") {
    while (name.empty() || !taken_.insert(name).second) name.insert(0, prefix);
    return node(name_attribute, name, node(flags_attribute, std::to_string(flags), type));
  }

  Id attribute_of(const model::Frame& frame) {
    const auto [known, is_new] = kinds_.try_emplace({frame.kind, frame.source});
    if (is_new) known->second = attribute(kind_attribute(frame), string_type, of_thread | nested);
    return known->second;
  }

  void define_paths() {
    for (const names::Kind& kind : std::span(names::kinds).first(names::declared_kinds))
      attribute_of({kind.kind, "", kind.source});
    const Id kernel = node(attribute(names::activity_attribute, string_type, no_events), "kernel");
    const Id kernel_name = attribute(names::kernel_attribute, string_type, no_events);
    nodes_.resize(table_.tree.size());
    for (PathId path = 1; path < table_.tree.size(); ++path) {
      const model::Frame frame = table_.tree[path];
      const PathId parent = table_.tree.parent(path);
      nodes_[path] =
          frame.kind == FrameKind::kernel
              ? node(kernel_name, frame.name, kernel)
              : node(attribute_of(frame), frame.name,
                     parent != model::root_path ? std::optional(nodes_[parent]) : std::nullopt);
    }
  }

  static bool is_count(const TableFile::Metric& metric) {
    bool is_whole = metric.unit == "count";
    metric.values.for_each([&](std::size_t /*record*/, double value) {
      is_whole = is_whole && value >= 0 && value < 1e15 && value == std::floor(value);
    });
    return is_whole;
  }

  Id define(const TableFile::Heading& metric, Id type) {
    Id chain = type;
    if (!metric.unit.empty()) chain = node(unit_, metric.unit, chain);
    if (!metric.attribute.empty()) chain = node(alias_, metric.title, chain);
    return attribute(metric.attribute.empty() ? metric.title : metric.attribute, chain,
                     as_value | no_events | summable);
  }

  void put(std::size_t record) {
    const auto [path, rank] = table_.records[record];
    const PathId parent = table_.tree.parent(path);
    fmt::basic_memory_buffer<Id, 3> references;
    if (path != model::root_path) references.push_back(nodes_[path]);
    if (table_.tree.kind(path) == FrameKind::kernel && parent != model::root_path)
      references.push_back(nodes_[parent]);
    if (channel_) references.push_back(*channel_);
    text_ += "__rec=ctx";
    if (references.size() > 0) append(text_, ",ref={}", fmt::join(references, "="));
    append(text_, ",attr={}", order_);
    std::string data = std::to_string(path);
    for (std::size_t metric = 0; metric < metrics_.size(); ++metric) {
      const double* value = table_.metrics[metric].values.find(record);
      if (value == nullptr) continue;
      append(text_, "={}", metrics_[metric]);
      append(data, "={}", *value);
    }
    if (rank_) append(text_, "={}", *rank_);
    if (rank_) append(data, "={}", rank);
    text_.append(",data=").append(data) += '\n';
  }

  void put(const std::string& name, const TableFile::Channel& channel) {
    if (!block_) block_ = attribute(block_attribute, int_type, as_value | no_events);
    const Id its_name = node(channel_name_, name);
    std::vector<Id> metrics;
    for (const TableFile::Heading& metric : channel.headings) {
      const auto shared = std::find(table_.metrics.begin(), table_.metrics.end(), metric);
      metrics.push_back(shared != table_.metrics.end() ? metrics_[shared - table_.metrics.begin()]
                                                       : define(metric, double_type));
    }
    std::map<std::string, Id> loops{{"", its_name}};
    for (const auto& record : channel.records) {
      if (!loops.contains(record.loop))
        loops[record.loop] = node(attribute_of({FrameKind::loop}), record.loop, its_name);
      std::vector<Id> attributes;
      std::vector<double> data;
      if (record.block) {
        attributes.push_back(*block_);
        data.push_back(*record.block);
      }
      for (const auto& [metric, value] : record.values) {
        attributes.push_back(metrics[metric]);
        data.push_back(value);
      }
      if (data.empty()) continue;
      text_ += fmt::format("__rec=ctx,ref={},attr={},data={}\n", loops[record.loop],
                           fmt::join(attributes, "="), fmt::join(data, "="));
    }
  }

  void put_metadata() {
    model::Metadata metadata = table_.metadata;
    metadata[names::version_key] = std::to_string(names::table_version);
    if (table_.has_ranks) metadata.erase(names::rank_column);
    std::vector<Id> values;
    for (const auto& [key, value] : metadata) {
      values.push_back(
          node(attribute(key, string_type, of_process | no_events | global, names::reserved_prefix),
               value));
    }
    text_ += fmt::format("__rec=globals,ref={}\n", fmt::join(values, "="));
  }

  const TableFile& table_;
  std::string text_;
  Id next_ = first_id;
  std::set<std::string> taken_{"path", "cali.attribute.name", "cali.attribute.type",
                               "cali.attribute.prop"};
  Id alias_ = 0;
  Id unit_ = 0;
  Id order_ = 0;
  Id channel_name_ = 0;
  std::optional<Id> block_;
  std::optional<Id> rank_;
  std::optional<Id> channel_;
  std::map<std::pair<FrameKind, std::string_view>, Id> kinds_;  ///< by kind and source
  std::vector<Id> nodes_;                                       ///< by path
  std::vector<Id> metrics_;
};

}  // namespace

std::string as_cali(const TableFile& table) { return CaliFile(table).run(); }

}  // namespace sonde::output
