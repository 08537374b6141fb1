#include "input/import.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <set>
#include <utility>

#include "input/limits.hpp"
#include "model/lacks.hpp"
#include "model/names.hpp"
#include "support/numbers.hpp"

namespace sonde::input {
namespace {

using model::GpuKind;
using model::Profile;
using model::Records;
using model::Row;
using Number = std::optional<std::uint64_t>;

constexpr double largest_number = 1e18;

/// The host times that the file gives for a row.
struct Times {
  Number own;
  Number inclusive;
};

/// From GPU times that include the rows below to those of each row itself.
void make_gpu_times_exclusive(Profile& profile) {
  for (std::size_t row = 1; row < profile.rows.size(); ++row) {
    if (profile.rows[row].parent == 0) continue;
    model::GpuWork& above = profile.rows[profile.rows[row].parent].gpu;
    for (const auto& [activity, totals] : profile.rows[row].gpu) {
      if (const auto found = above.find(activity); found != above.end())
        found->second.ns -= std::min(found->second.ns, totals.ns);
    }
  }
  for (Row& row : profile.rows)
    std::erase_if(row.gpu,
                  [](const auto& work) { return work.second.ns + work.second.bytes == 0; });
}

class Importer {
 public:
  Importer(const Table& table, OverRanks over)
      : table_(table),
        choice_(choose(table, over)),
        names_kernels_(std::ranges::any_of(table.nodes, &Records::Node::is_kernel)) {}

  Import run() {
    std::map<int, std::vector<const Records::Record*>> by_rank;
    for (const Records::Record& record : table_.records) by_rank[record.rank].push_back(&record);
    if (by_rank.empty()) by_rank[0];
    const int job_size =
        std::max(by_rank.rbegin()->first + 1, table_.has_ranks ? stated_size() : 1);

    Import result;
    std::size_t rows = 0;
    for (const auto& [rank, records] : by_rank) {
      Profile& profile = result.profiles.emplace_back(profile_of(records));
      rows += profile.rows.size();
      if (rows > table_.nodes.size() + 4 * table_.records.size() + limit::bare_rows) {
        throw BadFile(fmt::format(
            "rank {}: the ranks' paths pass through too many rows that have no record", rank));
      }
      profile.rank = rank;
      profile.job_size = job_size;
    }
    result.profiles[0].metadata = table_.metadata;
    const std::string lacking = lacks();
    for (Profile& profile : result.profiles) {
      profile.metadata[model::lack::key] = lacking;
      if (choice_.gpu_time || has_copies() || names_kernels_)
        profile.caveats.gpu_state = model::GpuState::measured;
    }
    result.is_of_averages = choice_.statistic != Statistic::plain;
    result.has_times = choice_.own_time || choice_.time || choice_.gpu_time;
    result.unread = unread();
    result.notes = notes();
    return result;
  }

 private:
  /// Of the job, by the metadata.
  [[nodiscard]] int stated_size() const {
    for (const char* key : {"mpi.world.size", "jobsize"}) {
      if (!table_.metadata.contains(key)) continue;
      const auto size = support::number_in<std::size_t>(table_.metadata.at(key));
      if (size && size <= limit::ranks) return static_cast<int>(*size);
    }
    return 1;
  }

  [[nodiscard]] bool has_copies() const {
    return choice_.copies[0] || choice_.copies[1] || choice_.copies[2];
  }

  [[nodiscard]] std::string lacks() const {
    namespace lack = model::lack;
    std::vector<std::string_view> words{lack::details};
    if (!choice_.own_time || !without_time_.empty()) words.push_back(lack::own_times);
    if (!choice_.calls) words.push_back(lack::calls);
    if (!choice_.iterations) words.push_back(lack::iterations);
    if (lacks_launches_) words.push_back(lack::launches);
    if (!has_copies()) words.push_back(lack::copied_bytes);
    return fmt::to_string(fmt::join(words, " "));
  }

  [[nodiscard]] std::vector<std::size_t> unread() const {
    std::set<std::size_t> metrics;
    for (const Records::Record& record : table_.records) {
      for (const auto& [metric, unused] : record.values) metrics.insert(metric);
    }
    for (const Chosen& chosen : choice_.all()) metrics.erase(chosen.metric);
    if (choice_.time && !overstated_.empty()) metrics.insert(choice_.time->metric);
    return {metrics.begin(), metrics.end()};
  }

  [[nodiscard]] std::vector<std::string> notes() const {
    std::vector<std::string> found;
    const bool has_host_times = choice_.own_time || choice_.time;
    if (!has_host_times && !table_.records.empty())
      found.emplace_back("None of the file's metrics is a host time that Sonde knows.");
    if (const auto& shown = choice_.time ? choice_.time : choice_.own_time;
        shown && choice_.statistic != Statistic::plain) {
      found.push_back(fmt::format("This file has no rank by itself, so the times are its '{}'.",
                                  table_.metrics[shown->metric].title));
    }
    if (choice_.time && !overstated_.empty()) {
      found.push_back(fmt::format(
          "For {} of the paths, '{}' is more than the exclusive times add up to. Their sums are "
          "used.",
          overstated_.size(), table_.metrics[choice_.time->metric].title));
    }
    if (!without_time_.empty()) {
      found.push_back(fmt::format(
          "For {} of the paths the file has no time, so each has only that of the paths below it.",
          without_time_.size()));
    }
    if (gpu_ns_outside_ > 0) {
      found.push_back(fmt::format("GPU time outside all regions, over all ranks: {:.6f} s.",
                                  gpu_ns_outside_ / 1e9));
    }
    if (choice_.statistic == Statistic::plain && !table_.has_ranks && stated_size() > 1 &&
        has_host_times && !table_.metadata.contains(model::names::rank_column)) {
      found.push_back(fmt::format(
          "The job had {} ranks and no record names one. The figures may be one rank's, or sums "
          "over all.",
          stated_size()));
    }
    return found;
  }

  [[nodiscard]] Number value(const Records::Record& record,
                             const std::optional<Chosen>& chosen) const {
    const auto found = chosen ? record.values.find(chosen->metric) : record.values.end();
    if (!chosen || found == record.values.end()) return std::nullopt;
    const double scaled = found->second * chosen->meaning.scale;
    if (scaled < -1 || scaled > largest_number) {
      throw BadFile(fmt::format("'{}' of '{}' is {}, which cannot be",
                                table_.metrics[found->first].title,
                                table_.nodes[record.node].name.substr(0, 80), found->second));
    }
    return std::llround(std::max(scaled, 0.0));
  }

  void add_gpu_work(const Records::Record& record, Row& row) {
    using model::Direction;
    const Records::Node& node = table_.nodes[record.node];
    const Number ns = value(record, choice_.gpu_time);
    const Number calls = value(record, choice_.calls);
    const std::uint64_t count = std::max<std::uint64_t>(calls.value_or(1), 1);
    if (node.is_kernel) {
      lacks_launches_ = lacks_launches_ || !calls;
      row.gpu[{GpuKind::kernel, node.name}] += {count, ns.value_or(0), 0, ns ? 0 : count};
      return;
    }
    // A table does not say which direction took the time, so the first has it all.
    const bool is_inclusive = choice_.gpu_time && choice_.gpu_time->meaning.is_inclusive;
    bool is_time_taken = is_inclusive;
    constexpr std::array directions{Direction::to_device, Direction::to_host, Direction::on_device};
    for (std::size_t index = 0; index < directions.size(); ++index) {
      if (const Number bytes = value(record, choice_.copies[index])) {
        row.gpu[{GpuKind::memcpy, "", directions[index]}] += {
            count, std::exchange(is_time_taken, true) ? 0 : ns.value_or(0), *bytes, ns ? 0 : count};
      }
    }
    if (!ns || ns == 0U || (is_time_taken && !is_inclusive)) return;
    // Work that the file does not name is kept as a kernel without a name.
    const bool is_copy =
        names_kernels_ || (!is_inclusive && node.name.find("Memcpy") != std::string::npos);
    lacks_launches_ = lacks_launches_ || !is_copy;
    row.gpu[{is_copy ? GpuKind::memcpy : GpuKind::kernel, ""}] += {count, *ns, 0, 0};
  }

  /// The rows that the records pass through. Returns the row of each node, or of its launch.
  std::map<std::size_t, std::size_t> make_rows(const std::vector<const Records::Record*>& records,
                                               Profile& profile) const {
    std::map<std::size_t, std::size_t> row_of{{0, 0}};
    for (const Records::Record* record : records) {
      for (std::size_t node = record->node; row_of.try_emplace(node).second;)
        node = table_.nodes[node].parent;
    }
    for (auto& [index, place] : row_of) {
      const Records::Node& node = table_.nodes[index];
      if (index == 0) continue;
      place = node.is_kernel ? row_of[node.parent] : profile.rows.size();
      if (node.is_kernel) continue;
      Row& row = profile.rows.emplace_back();
      row.name = node.name;
      row.kind = node.kind;
      row.parent = row_of[node.parent];
    }
    return row_of;
  }

  /// The sum of exclusive times is too much where threads ran side by side, and Caliper's inclusive
  /// time can be too much where ranks were merged.
  void set_times(const std::vector<Times>& times, const std::vector<std::size_t>& nodes,
                 Profile& profile) {
    std::vector<Number> below(times.size());
    for (std::size_t row = times.size(); row-- > 0;) {
      auto [own, inclusive] = times[row];
      if (row == 0 && table_.root_is_outside && !own) own = inclusive;
      if (row == 0 && table_.root_is_outside) inclusive.reset();
      // Means and maxima over ranks do not add up, so the inclusive one stands as it is.
      if (inclusive && choice_.statistic != Statistic::plain) own.reset();
      if (!own && !inclusive && !below[row]) continue;
      if (!own && !inclusive && row > 0) without_time_.insert(nodes[row]);

      const std::uint64_t sum = own.value_or(0) + below[row].value_or(0);
      constexpr std::uint64_t rounding_ns = 100'000;
      if (own && inclusive > sum + sum / 100 + rounding_ns) overstated_.insert(nodes[row]);
      const std::uint64_t ns = !inclusive ? sum : own ? std::min(sum, *inclusive) : *inclusive;
      profile.rows[row].ns_by_thread[0] = ns;
      Number& parents = below[profile.rows[row].parent];
      parents = parents.value_or(0) + ns;
      if (row > 0 && static_cast<double>(*parents) > 4 * largest_number)
        throw BadFile("the times add up to more than can be");
    }
  }

  Profile profile_of(const std::vector<const Records::Record*>& records) {
    Profile profile;
    const std::map<std::size_t, std::size_t> row_of = make_rows(records, profile);
    std::vector<std::size_t> nodes(profile.rows.size());
    for (const auto& [node, row] : row_of) {
      if (!table_.nodes[node].is_kernel) nodes[row] = node;
    }
    std::vector<Times> times(profile.rows.size());
    for (const Records::Record* record : records) {
      const std::size_t index = row_of.at(record->node);
      Row& row = profile.rows[index];
      add_gpu_work(*record, row);
      const Number own = value(*record, choice_.own_time);
      const bool is_kernel = table_.nodes[record->node].is_kernel;
      // Host time in a kernel's record belongs to the row that launched it.
      if (own && (!is_kernel || own > 0U)) times[index].own = times[index].own.value_or(0) + *own;
      if (is_kernel) continue;
      times[index].inclusive = value(*record, choice_.time);
      row.visits = value(*record, choice_.calls).value_or(0);
      row.iterations = value(*record, choice_.iterations).value_or(0);
    }
    set_times(times, nodes, profile);
    if (choice_.gpu_time && choice_.gpu_time->meaning.is_inclusive)
      make_gpu_times_exclusive(profile);
    for (const auto& [activity, totals] : profile.rows[0].gpu)
      gpu_ns_outside_ += static_cast<double>(totals.ns);
    return profile;
  }

  const Table& table_;
  Choice choice_;
  bool names_kernels_;
  bool lacks_launches_ = false;
  double gpu_ns_outside_ = 0;
  std::set<std::size_t> overstated_;    ///< nodes whose inclusive time is too much
  std::set<std::size_t> without_time_;  ///< nodes that have times only below them
};

}  // namespace

Import import(const Table& table, OverRanks over) { return Importer(table, over).run(); }

}  // namespace sonde::input
