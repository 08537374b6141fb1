#include "input/import.hpp"

#include <fmt/core.h>

#include <cmath>
#include <set>
#include <utility>

#include "input/limits.hpp"

namespace sonde::input {
namespace {

using model::Records;
using model::Row;

enum Meaning {
  own_time,
  time,
  gpu_time,
  calls,
  iterations,
  to_device,
  to_host,
  on_device,
  meanings
};

/// The titles or attributes that each meaning goes by, the best first.
const std::array<std::vector<std::string_view>, meanings>& spellings() {
  static const std::array<std::vector<std::string_view>, meanings> all{{
      {"time", "sum#sum#time.duration", "sum#time.duration", "sum#time.duration.ns",
       "time.duration.ns", "time.duration", "Avg time/rank (exc)"},
      {"time (inc)", "inclusive#sum#time.duration", "Avg time/rank",
       "avg#inclusive#sum#time.duration"},
      {"time (gpu)", "cupti.activity.duration"},
      {"Calls", "Visits", "Calls/rank (avg)", "region.count", "sum#region.count"},
      {"Iterations"},
      {"Copy CPU->GPU"},
      {"Copy GPU->CPU"},
      {"Copy GPU->GPU"},
  }};
  return all;
}

double scale_of(Meaning meaning, const Records::Metric& metric) {
  if (meaning >= to_device) return 1e6;
  if (meaning >= calls || metric.unit == "nsec") return 1;
  if (metric.unit == "usec") return 1e3;
  return metric.title.ends_with(".ns") || metric.title.starts_with("cupti.") ? 1 : 1e9;
}

class Importer {
 public:
  Importer(const Records& table, OverRanks over) : table_(table) {
    for (int meaning = 0; meaning < meanings; ++meaning)
      metrics_[meaning] = find(spellings()[meaning]);
    if (over == OverRanks::slowest) {
      metrics_[own_time] = find({"Max time/rank (exc)"});
      metrics_[time] = find({"Max time/rank", "max#inclusive#sum#time.duration"});
      metrics_[calls] = find({"Calls (total)"});
    }
    if (!metrics_[own_time] && !metrics_[time] && !table.records.empty())
      throw BadFile("none of its metrics is a time that Sonde knows");
  }

  [[nodiscard]] Import run() const {
    std::map<int, std::vector<const Records::Record*>> by_rank;
    for (const Records::Record& record : table_.records) by_rank[record.rank].push_back(&record);
    if (by_rank.empty()) by_rank[0];

    Import result;
    std::size_t rows = 0;
    for (const auto& [rank, records] : by_rank) {
      model::Profile& profile = result.profiles.emplace_back(profile_of(records));
      rows += profile.rows.size();
      if (rows > table_.nodes.size() + 4 * table_.records.size() + limit::bare_rows) {
        throw BadFile(fmt::format(
            "rank {}: the ranks' paths pass through too many rows that have no record", rank));
      }
      profile.rank = rank;
      profile.job_size = by_rank.rbegin()->first + 1;
    }
    result.profiles[0].metadata = table_.metadata;
    for (std::size_t metric = 0; metric < table_.metrics.size(); ++metric) {
      const std::string& title = table_.metrics[metric].title;
      if (std::ranges::count(metrics_, metric) == 0) {
        result.unread.push_back(metric);
      } else if (title.starts_with("Avg ") || title.starts_with("avg#")) {
        result.is_of_averages = true;
      }
    }
    return result;
  }

 private:
  [[nodiscard]] std::optional<std::size_t> find(const std::vector<std::string_view>& titles) const {
    for (const std::string_view title : titles) {
      const auto found = std::ranges::find(table_.metrics, title, &Records::Metric::title);
      if (found != table_.metrics.end()) return found - table_.metrics.begin();
    }
    return std::nullopt;
  }

  [[nodiscard]] std::optional<std::uint64_t> value(const Records::Record& record,
                                                   Meaning meaning) const {
    const auto found =
        metrics_[meaning] ? record.values.find(*metrics_[meaning]) : record.values.end();
    if (found == record.values.end()) return std::nullopt;
    const Records::Metric& metric = table_.metrics[found->first];
    const double scaled = found->second * scale_of(meaning, metric);
    if (scaled < -1 || scaled > 1e18) {
      throw BadFile(fmt::format("'{}' of '{}' is {}, which cannot be", metric.title,
                                table_.nodes[record.node].name.substr(0, 80), found->second));
    }
    return std::llround(std::max(scaled, 0.0));
  }

  void add_gpu_work(const Records::Record& record, Row& row) const {
    using model::Direction;
    const Records::Node& node = table_.nodes[record.node];
    const auto ns = value(record, gpu_time);
    const std::uint64_t count = std::max<std::uint64_t>(value(record, calls).value_or(1), 1);
    if (node.is_kernel) {
      row.gpu[{model::GpuKind::kernel, node.name}] += {count, ns.value_or(0), 0, ns ? 0 : count};
      return;
    }
    // A table does not say which direction took the time, so the first has it all.
    bool is_first = true;
    for (const auto& [meaning, direction] : {std::pair{to_device, Direction::to_device},
                                             {to_host, Direction::to_host},
                                             {on_device, Direction::on_device}}) {
      if (const auto bytes = value(record, meaning)) {
        row.gpu[{model::GpuKind::memcpy, "", direction}] +=
            {count, std::exchange(is_first, false) ? ns.value_or(0) : 0, *bytes, ns ? 0 : count};
      }
    }
    if (is_first && ns > 0U) row.gpu[{model::GpuKind::memcpy, ""}] += {count, *ns, 0, 0};
  }

  [[nodiscard]] model::Profile profile_of(
      const std::vector<const Records::Record*>& records) const {
    std::set<std::size_t> used{0};
    for (const Records::Record* record : records) {
      for (std::size_t node = record->node; used.insert(node).second;)
        node = table_.nodes[node].parent;
    }
    model::Profile profile;
    std::map<std::size_t, std::size_t> row_of{{0, 0}};
    for (const std::size_t index : used) {
      const Records::Node& node = table_.nodes[index];
      if (index == 0) continue;
      row_of[index] = node.is_kernel ? row_of[node.parent] : profile.rows.size();
      if (node.is_kernel) continue;
      Row& row = profile.rows.emplace_back();
      row.name = node.name;
      row.kind = node.kind;
      row.parent = row_of[node.parent];
    }

    std::vector<std::optional<std::uint64_t>> own(profile.rows.size());
    std::vector<std::optional<std::uint64_t>> whole(profile.rows.size());
    for (const Records::Record* record : records) {
      Row& row = profile.rows[row_of[record->node]];
      add_gpu_work(*record, row);
      if (!row.gpu.empty()) profile.caveats.gpu_state = model::GpuState::measured;
      if (table_.nodes[record->node].is_kernel) continue;
      own[row_of[record->node]] = value(*record, own_time);
      whole[row_of[record->node]] = value(*record, time);
      row.visits = value(*record, calls).value_or(0);
      row.iterations = value(*record, iterations).value_or(0);
    }
    // The sum is too much where threads ran side by side, and Caliper's inclusive time can be too
    // much where ranks were merged.
    std::vector<std::uint64_t> below(own.size());
    for (std::size_t row = own.size(); row-- > 0;) {
      const std::uint64_t sum = own[row].value_or(0) + below[row];
      const std::uint64_t ns = !whole[row] ? sum
                               : own[row]  ? std::min(sum, *whole[row])
                                           : *whole[row];
      profile.rows[row].ns_by_thread[0] = ns;
      below[profile.rows[row].parent] += ns;
    }
    return profile;
  }

  const Records& table_;
  std::array<std::optional<std::size_t>, meanings> metrics_;
};

}  // namespace

Import import(const Records& table, OverRanks over) { return Importer(table, over).run(); }

}  // namespace sonde::input
