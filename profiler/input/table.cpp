#include "input/table.hpp"

#include <numeric>

#include "input/metric_names.hpp"

namespace sonde::input {
namespace {

using model::Records;

bool is_call_of(std::string_view library, std::string_view name) {
  return name.starts_with(library) && name.size() > library.size() && name[library.size()] >= 'A' &&
         name[library.size()] <= 'Z';
}

std::vector<Meaning> meanings_of(const Table& table) {
  std::vector<Meaning> meanings(table.metrics.size());
  std::ranges::transform(table.metrics, meanings.begin(), meaning_of);
  return meanings;
}

}  // namespace

bool is_cuda_call(std::string_view name) {
  return is_call_of("cuda", name) || is_call_of("cu", name);
}

bool is_mpi_call(std::string_view name) { return is_call_of("MPI_", name); }

void arrange_nodes(const std::map<std::size_t, double>& orders, Table& table) {
  const std::size_t count = table.nodes.size();
  std::vector<bool> is_used(count);
  for (const Records::Record& record : table.records) is_used[record.node] = true;
  std::vector<double> first(count, std::numeric_limits<double>::infinity());  // at or below
  for (const auto& [node, order] : orders) first[node] = order;
  for (std::size_t node = count; node-- > 1;) {
    const std::size_t parent = table.nodes[node].parent;
    if (is_used[node]) is_used[parent] = true;
    first[parent] = std::min(first[parent], first[node]);
  }

  std::vector<std::size_t> sequence(count - 1);
  std::iota(sequence.begin(), sequence.end(), 1);
  std::ranges::stable_sort(sequence, {}, [&](std::size_t node) { return first[node]; });
  std::vector<Records::Node> kept(1);
  std::vector<std::size_t> places(count);
  for (const std::size_t node : sequence) {
    if (!is_used[node]) continue;
    places[node] = kept.size();
    Records::Node& moved = kept.emplace_back(std::move(table.nodes[node]));
    moved.parent = places[moved.parent];
  }
  table.nodes = std::move(kept);
  for (Records::Record& record : table.records) record.node = places[record.node];
}

void drop_empty_metrics(Table& table) {
  if (table.is_sondes && table.channels.empty()) return;
  std::map<std::size_t, std::size_t> places;
  for (const Records::Record& record : table.records) {
    for (const auto& [metric, value] : record.values) places[metric];
  }
  if (places.size() == table.metrics.size()) return;
  std::vector<Records::Metric> kept;
  for (auto& [metric, place] : places) {
    place = kept.size();
    kept.push_back(std::move(table.metrics[metric]));
  }
  table.metrics = std::move(kept);
  for (Records::Record& record : table.records) {
    std::map<std::size_t, double> values;
    for (const auto& [metric, value] : record.values) values[places[metric]] = value;
    record.values = std::move(values);
  }
}

void find_kernels(Table& table) {
  const std::vector<Meaning> meanings = meanings_of(table);
  const std::size_t count = table.nodes.size();
  std::vector<bool> is_on_host(count);
  std::vector<bool> is_on_gpu(count);
  for (const Records::Node& node : table.nodes) is_on_host[node.parent] = true;
  for (const Records::Record& record : table.records) {
    for (const auto& [metric, value] : record.values) {
      if (meanings[metric].quantity == Quantity::time && value != 0) is_on_host[record.node] = true;
      if (meanings[metric].quantity == Quantity::gpu_time) is_on_gpu[record.node] = true;
    }
  }
  for (std::size_t index = 1; index < count; ++index) {
    Records::Node& node = table.nodes[index];
    const Records::Node& above = table.nodes[node.parent];
    const bool is_launched =
        above.kind == model::RowKind::cuda_api && above.name.find("Launch") != std::string::npos;
    if (is_on_host[index] || node.kind == model::RowKind::cuda_api) continue;
    node.is_kernel = is_launched || (is_on_gpu[index] && !node.name.starts_with("hip"));
    if (node.is_kernel) node.kind = model::RowKind::region;
  }
}

/// Sonde's own tables have a column of exclusive times, in which the root has no value.
bool is_root_outside(const Table& table) {
  if (!table.is_sondes) return true;
  const std::vector<Meaning> meanings = meanings_of(table);
  const auto is_own_time = [](const Meaning& meaning) {
    return meaning.quantity == Quantity::time && !meaning.is_inclusive;
  };
  return std::ranges::none_of(meanings, is_own_time) ||
         std::ranges::any_of(table.records, [&](const Records::Record& record) {
           return record.node == 0 && std::ranges::any_of(record.values, [&](const auto& value) {
                    const Meaning& meaning = meanings[value.first];
                    return is_own_time(meaning) || meaning.quantity == Quantity::gpu_time;
                  });
         });
}

}  // namespace sonde::input
