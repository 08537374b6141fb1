// Caliper's own format: a tree of nodes, of which some define attributes, and records that name
// them.
#include <fmt/format.h>

#include <cmath>
#include <set>

#include "model/cali.hpp"
#include "model/names.hpp"
#include "output/encodings.hpp"
#include "support/text.hpp"

namespace sonde::output {
namespace {

namespace names = model::names;
using model::Records;
using namespace model::cali;

class CaliFile {
 public:
  explicit CaliFile(const Records& table) : table_(table) {}

  std::string run() {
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
    for (std::size_t metric = 0; metric < table_.metrics.size(); ++metric) {
      metrics_.push_back(
          define(table_.metrics[metric], is_count(metric) ? whole_type : double_type));
    }
    order_ = define({"Node order", channel_ ? "min#min#aggregate.slot" : "min#aggregate.slot", ""},
                    whole_type);
    for (const Records::Record& record : table_.records) put(record);
    for (const auto& [name, channel] : table_.channels) put(name, channel);
    put_metadata();
    return std::move(text_);
  }

 private:
  /// The data is not last, where readers would drop it if it were empty.
  Id node(Id its_attribute, std::string_view data, std::optional<Id> parent = {}) {
    text_ += fmt::format("__rec=node,id={},data=", next_);
    for (const char c : support::printable(data)) {
      if (c == '\\' || c == ',' || c == '=') text_ += '\\';
      text_ += c;
    }
    text_ += fmt::format(",attr={}", its_attribute);
    text_ += parent ? fmt::format(",parent={}\n", *parent) : "\n";
    return next_++;
  }

  Id attribute(std::string name, Id type, int flags, const char* prefix = "metric.") {
    while (name.empty() || !taken_.insert(name).second) name.insert(0, prefix);
    return node(name_attribute, name, node(flags_attribute, std::to_string(flags), type));
  }

  void define_paths() {
    std::vector<Id> kinds;
    kinds.reserve(names::row_attributes.size());
    for (const char* name : names::row_attributes)
      kinds.push_back(attribute(name, string_type, of_thread | nested));
    loop_ = kinds[static_cast<std::size_t>(model::RowKind::loop)];
    const Id kernel = node(attribute(names::activity_attribute, string_type, no_events), "kernel");
    const Id kernel_name = attribute(names::kernel_attribute, string_type, no_events);
    std::vector<std::optional<Id>> ids{std::nullopt};
    references_.resize(table_.nodes.size());
    for (std::size_t index = 1; index < table_.nodes.size(); ++index) {
      const Records::Node& one = table_.nodes[index];
      if (one.is_kernel) {
        ids.push_back(ids[one.parent]);
        references_[index].push_back(node(kernel_name, one.name, kernel));
      } else {
        ids.emplace_back(
            node(kinds[static_cast<std::size_t>(one.kind)], one.name, ids[one.parent]));
      }
      if (ids.back()) references_[index].push_back(*ids.back());
    }
  }

  [[nodiscard]] bool is_count(std::size_t metric) const {
    return table_.metrics[metric].unit == "count" &&
           std::ranges::all_of(table_.records, [&](const Records::Record& record) {
             const double value = record.values.contains(metric) ? record.values.at(metric) : 0;
             return value >= 0 && value < 1e15 && value == std::floor(value);
           });
  }

  Id define(const Records::Metric& metric, Id type) {
    Id chain = type;
    if (!metric.unit.empty()) chain = node(unit_, metric.unit, chain);
    if (!metric.attribute.empty()) chain = node(alias_, metric.title, chain);
    return attribute(metric.attribute.empty() ? metric.title : metric.attribute, chain,
                     as_value | no_events | summable);
  }

  void put(const Records::Record& record) {
    std::vector<Id> references = references_[record.node];
    if (channel_) references.push_back(*channel_);
    std::vector<Id> attributes{order_};
    std::vector<double> data{static_cast<double>(record.node)};
    for (const auto& [metric, value] : record.values) {
      attributes.push_back(metrics_[metric]);
      data.push_back(value);
    }
    if (rank_) {
      attributes.push_back(*rank_);
      data.push_back(record.rank);
    }
    text_ += "__rec=ctx";
    if (!references.empty()) text_ += fmt::format(",ref={}", fmt::join(references, "="));
    text_ += fmt::format(",attr={},data={}\n", fmt::join(attributes, "="), fmt::join(data, "="));
  }

  void put(const std::string& name, const Records::Channel& channel) {
    if (!block_) block_ = attribute(block_attribute, int_type, as_value | no_events);
    const Id its_name = node(channel_name_, name);
    std::vector<Id> metrics;
    for (const Records::Metric& metric : channel.metrics) {
      const auto shared = std::ranges::find(table_.metrics, metric);
      metrics.push_back(shared != table_.metrics.end() ? metrics_[shared - table_.metrics.begin()]
                                                       : define(metric, double_type));
    }
    std::map<std::string, Id> loops{{"", its_name}};
    for (const auto& record : channel.records) {
      if (!loops.contains(record.loop)) loops[record.loop] = node(loop_, record.loop, its_name);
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

  const Records& table_;
  std::string text_;
  Id next_ = first_id;
  std::set<std::string> taken_{"path", "cali.attribute.name", "cali.attribute.type",
                               "cali.attribute.prop"};
  Id alias_ = 0;
  Id unit_ = 0;
  Id order_ = 0;
  Id loop_ = 0;
  Id channel_name_ = 0;
  std::optional<Id> block_;
  std::optional<Id> rank_;
  std::optional<Id> channel_;
  std::vector<std::vector<Id>> references_;  ///< by node
  std::vector<Id> metrics_;
};

}  // namespace

std::string as_cali(const Records& table) { return CaliFile(table).run(); }

}  // namespace sonde::output
