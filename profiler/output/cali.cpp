// A table file in Caliper's own format.
#include <cmath>
#include <span>

#include "output/cali_text.hpp"
#include "output/encodings.hpp"

namespace sonde::output {
namespace {

namespace names = model::names;
using model::FrameKind;
using model::PathId;
using model::TableFile;
using namespace model::cali;

class CaliFile : CaliText {
 public:
  explicit CaliFile(const TableFile& table) : table_(table) {}

  std::string run() {
    text.reserve(room_for(table_.records.size(), 120 + 20 * table_.metrics.size()));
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
    const char* order = channel_ ? "min#min#aggregate.slot" : "min#aggregate.slot";
    if (table_.has_node_order) order_ = define({"Node order", order, ""}, whole_type);
    for (std::size_t record = 0; record < table_.records.size(); ++record) put(record);
    for (const auto& [name, channel] : table_.channels) put(name, channel);
    put_metadata();
    return std::move(text);
  }

 private:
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
    std::string attributes;
    std::string data;
    const auto add = [&](Id its_attribute, auto value) {
      append(attributes, "={}", its_attribute);
      append(data, "={}", value);
    };
    if (order_) add(*order_, path);
    for (std::size_t metric = 0; metric < metrics_.size(); ++metric) {
      if (const double* value = table_.metrics[metric].values.find(record))
        add(metrics_[metric], *value);
    }
    if (rank_) add(*rank_, rank);
    if (references.size() == 0 && data.empty()) return;
    text += "__rec=ctx";
    if (references.size() > 0) append(text, ",ref={}", fmt::join(references, "="));
    if (!data.empty()) append(text, ",attr{},data{}", attributes, data);
    text += '\n';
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
      text += fmt::format("__rec=ctx,ref={},attr={},data={}\n", loops[record.loop],
                          fmt::join(attributes, "="), fmt::join(data, "="));
    }
  }

  void put_metadata() {
    model::Metadata metadata = table_.metadata;
    metadata[names::version_key] = std::to_string(names::table_version);
    if (table_.has_ranks) metadata.erase(names::rank_column);
    put_globals(metadata);
  }

  const TableFile& table_;
  Id alias_ = 0;
  Id unit_ = 0;
  std::optional<Id> order_;
  Id channel_name_ = 0;
  std::optional<Id> block_;
  std::optional<Id> rank_;
  std::optional<Id> channel_;
  std::vector<Id> nodes_;  ///< by path
  std::vector<Id> metrics_;
};

}  // namespace

std::string as_cali(const TableFile& table) { return CaliFile(table).run(); }

}  // namespace sonde::output
