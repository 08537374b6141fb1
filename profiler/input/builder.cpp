#include "input/builder.hpp"

#include <fmt/core.h>

#include "model/names.hpp"
#include "support/numbers.hpp"
#include "support/text.hpp"

namespace sonde::input {
namespace {

namespace names = model::names;
using model::Records;
using model::RowKind;

bool is_call_of(std::string_view library, std::string_view name) {
  return name.starts_with(library) && name.size() > library.size() && name[library.size()] >= 'A' &&
         name[library.size()] <= 'Z';
}

}  // namespace

std::size_t Builder::node(std::size_t parent, const std::string& name) {
  const Records::Node& above = table_.nodes[parent];
  if (above.kind == RowKind::cuda_api && above.name.find("Launch") != std::string::npos) {
    return node(parent, name, RowKind::region, true);
  }
  const bool is_cuda = is_call_of("cuda", name) || is_call_of("cu", name);
  return node(parent, name,
              is_cuda                    ? RowKind::cuda_api
              : is_call_of("MPI_", name) ? RowKind::mpi
                                         : RowKind::region);
}

std::size_t Builder::node(std::size_t parent, const std::string& name, RowKind kind,
                          bool is_kernel) {
  if (name.size() > limit::name_bytes)
    throw BadFile(fmt::format("a name has more than {} bytes", limit::name_bytes));
  if (table_.nodes[parent].is_kernel) throw BadFile("a kernel has a row below it");
  if (depths_[parent] == limit::path_depth) {
    throw BadFile(fmt::format("regions are nested more than {} deep", limit::path_depth));
  }
  const auto [known, is_new] =
      nodes_.try_emplace({parent, kind, is_kernel, name}, table_.nodes.size());
  if (is_new) {
    table_.nodes.push_back({parent, name, kind, is_kernel});
    depths_.push_back(depths_[parent] + 1);
  }
  return known->second;
}

std::optional<std::size_t> Builder::metric(const Records::Metric& metric) {
  // The order of the rows, which the nodes keep; and the moment of an event.
  if (metric.title == "Node order" || metric.title.starts_with("time.offset")) return std::nullopt;
  const auto [known, is_new] = metrics_.try_emplace(metric.title, table_.metrics.size());
  if (is_new) table_.metrics.push_back(metric);
  if (metrics_.size() > limit::metrics)
    throw BadFile(fmt::format("there are more than {} metrics", limit::metrics));
  return known->second;
}

void Builder::note(const std::string& column, const std::string& text, Reading& reading) {
  if (column == names::activity_attribute) reading.activity = text;
  if (column == names::kernel_attribute) reading.kernel = text;
  if (column == names::rank_column) reading.rank = support::number_in<double>(text).value_or(-1);
}

void Builder::note(const Records::Metric& column, double value, Reading& reading) {
  if (column.title == names::rank_column) {
    reading.rank = value;
  } else if (const auto index = metric(column)) {
    reading.values.emplace_back(*index, value);
  }
}

void Builder::add(const Reading& reading) {
  const double rank = reading.rank.value_or(0);
  if (rank < 0 || rank >= static_cast<double>(limit::ranks) || rank != std::floor(rank)) {
    throw BadFile(fmt::format("a rank must be a whole number below {}", limit::ranks));
  }
  if (reading.values.empty()) return;
  table_.has_ranks = table_.has_ranks || reading.rank;
  const std::size_t at = reading.activity == "kernel"
                             ? node(reading.node, reading.kernel, RowKind::region, true)
                             : reading.node;
  const auto [known, is_new] =
      records_.try_emplace({static_cast<int>(rank), at}, table_.records.size());
  if (is_new) table_.records.push_back({at, static_cast<int>(rank), {}});
  for (const auto& [metric, value] : reading.values) {
    double& sum = table_.records[known->second].values[metric];
    sum += value;
    if (!std::isfinite(sum)) throw BadFile("a sum is too large");
  }
}

Records Builder::finish(const model::Metadata& metadata) {
  const auto version = metadata.find(names::version_key);
  if (version == metadata.end()) {
    table_.metadata = metadata;
    return std::move(table_);
  }
  if (version->second != std::to_string(names::table_version)) {
    throw BadFile(fmt::format("it has version {}, and this Sonde reads up to version {}",
                              version->second.substr(0, 20), names::table_version));
  }
  for (const auto& [key, value] : metadata) {
    if (key != version->first)
      table_.metadata[support::unescape_bytes(key)] = support::unescape_bytes(value);
  }
  for (Records::Node& one : table_.nodes) one.name = support::unescape_bytes(one.name);
  for (Records::Metric& one : table_.metrics) one.title = support::unescape_bytes(one.title);
  return std::move(table_);
}

}  // namespace sonde::input
