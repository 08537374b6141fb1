#include "input/import.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <set>
#include <utility>

#include "input/limits.hpp"
#include "metrics/meters.hpp"
#include "model/lacks.hpp"
#include "model/names.hpp"
#include "support/numbers.hpp"

namespace sonde::input {
namespace {

using model::FrameKind;
using model::PathId;
using model::Profile;
using model::root_path;
using Number = std::optional<std::uint64_t>;

constexpr double largest_number = 1e18;

/// The host times that the file gives for a row.
struct Times {
  Number own;
  Number inclusive;
};

struct Work {
  std::uint64_t count = 0;
  std::uint64_t ns = 0;
  std::uint64_t bytes = 0;
  std::uint64_t untimed = 0;
};

/// By the row that launched it, and its frame.
using GpuWork = std::map<std::pair<PathId, model::FrameId>, Work>;

/// From GPU times that include the rows below to those of each row itself.
void make_exclusive(const model::CallTree& tree, GpuWork& all) {
  for (const auto& [place, work] : all) {
    const auto above = all.find({tree.parent(place.first), place.second});
    if (above != all.end() && above->first.first != root_path)
      above->second.ns -= std::min(above->second.ns, work.ns);
  }
  std::erase_if(all, [](const auto& one) { return one.second.ns + one.second.bytes == 0; });
}

/// A metric that Sonde does not know. Nothing tells whether it includes the paths below.
model::Metric foreign(const Table::Metric& column) {
  using enum model::Combine;
  bool is_whole = true;
  column.values.for_each(
      [&](auto /*record*/, double value) { is_whole &= value == std::floor(value); });
  constexpr std::array combines{sum, min, max, none, none};  // by Reduction
  return {.name = column.title,
          .title = column.title,
          .unit = column.unit,
          .decimals = is_whole ? 0 : 6,
          .extent = model::Extent::visit,
          .combine = model::names::of(combines, combine_of(column)),
          .shown = model::Shown::by_default};
}

class Importer {
 public:
  Importer(const Table& table, OverRanks over)
      : table_(table), choice_(choose(table, over)), places_(table.tree.size()) {
    bool has_functions = false;
    for (PathId path = 1; path < table.tree.size(); ++path) {
      names_kernels_ = names_kernels_ || table.tree.kind(path) == FrameKind::kernel;
      has_functions = has_functions || table.tree.kind(path) == FrameKind::function;
    }
    const std::vector<Chosen> chosen = choice_.all();
    for (std::size_t index = 0; index < table.metrics.size(); ++index) {
      const Table::Metric& metric = table.metrics[index];
      if (has_functions && metric.title == metrics_["samples"].title) {
        samples_ = {index, {}};
      } else if (has_functions && metric.title == metrics_["sample_time"].title) {
        sample_time_ = {index, {.scale = 1e9}};
      } else if (!metric.values.empty() &&
                 std::ranges::count(chosen, index, &Chosen::metric) == 0) {
        unread_.insert(index);
        model::Metric described = foreign(metric);
        while (!metrics_.find(described.name).value_or(model::MetricId()).is_builtin())
          described.name += '\'';
        if (meaning_of(metric).quantity == Quantity::none)
          foreign_[index] = metrics_.add(described);
      }
    }
  }

  Import run() {
    std::map<int, std::vector<std::size_t>> by_rank;
    for (std::size_t record = 0; record < table_.records.size(); ++record)
      by_rank[table_.records[record].rank].push_back(record);
    if (by_rank.empty()) by_rank[0];
    const int job_size =
        std::max(by_rank.rbegin()->first + 1, table_.has_ranks ? stated_size() : 1);

    Import result;
    for (const auto& [rank, records] : by_rank) {
      Profile& profile = result.profiles.emplace_back(profile_of(records));
      if (rows_ > table_.tree.size() + 4 * table_.records.size() + limit::bare_rows) {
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
        profile.caveats[model::gpu_source].state = model::SourceStatus::measured;
    }
    result.is_of_averages = choice_.statistic != Statistic::plain;
    result.has_times = choice_.own_time || choice_.time || choice_.gpu_time;
    if (choice_.time && !overstated_.empty()) unread_.insert(choice_.time->metric);
    result.unread = result.unplaced = {unread_.begin(), unread_.end()};
    std::erase_if(result.unplaced, [&](std::size_t metric) { return foreign_.contains(metric); });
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

  [[nodiscard]] Number value(std::size_t record, const std::optional<Chosen>& chosen) const {
    const double* found = chosen ? table_.metrics[chosen->metric].values.find(record) : nullptr;
    if (found == nullptr) return std::nullopt;
    const double scaled = *found * chosen->meaning.scale;
    if (scaled < -1 || scaled > largest_number) {
      throw BadFile(
          fmt::format("'{}' of '{}' is {}, which cannot be", table_.metrics[chosen->metric].title,
                      table_.tree[table_.records[record].path].name.substr(0, 80), *found));
    }
    return std::llround(std::max(scaled, 0.0));
  }

  void add_gpu_work(std::size_t record, PathId row, model::CallTree& tree, GpuWork& all) {
    using model::Direction;
    const auto add = [&](const model::Frame& frame, Work more) {
      Work& sum = all[{row, tree.intern(frame)}];
      sum = {sum.count + more.count, sum.ns + more.ns, sum.bytes + more.bytes,
             sum.untimed + more.untimed};
    };
    const model::Frame frame = table_.tree[table_.records[record].path];
    const Number ns = value(record, choice_.gpu_time);
    const Number calls = value(record, choice_.calls);
    const std::uint64_t count = std::max<std::uint64_t>(calls.value_or(1), 1);
    if (frame.kind == FrameKind::kernel) {
      lacks_launches_ = lacks_launches_ || !calls;
      return add(frame, {count, ns.value_or(0), 0, ns ? 0 : count});
    }
    // A table does not say which direction took the time, so the first has it all.
    const bool is_inclusive = choice_.gpu_time && choice_.gpu_time->meaning.is_inclusive;
    bool is_time_taken = is_inclusive;
    constexpr std::array directions{Direction::to_device, Direction::to_host, Direction::on_device};
    for (std::size_t index = 0; index < directions.size(); ++index) {
      if (const Number bytes = value(record, choice_.copies[index])) {
        add({.kind = FrameKind::copy, .direction = directions[index]},
            {count, std::exchange(is_time_taken, true) ? 0 : ns.value_or(0), *bytes,
             ns ? 0 : count});
      }
    }
    if (!ns || ns == 0U || (is_time_taken && !is_inclusive)) return;
    // Work that the file does not name is kept as a kernel without a name.
    const bool is_copy =
        names_kernels_ || (!is_inclusive && frame.name.find("Memcpy") != frame.name.npos);
    lacks_launches_ = lacks_launches_ || !is_copy;
    add({is_copy ? FrameKind::copy : FrameKind::kernel}, {count, *ns, 0, 0});
  }

  /// Adds the paths that the records pass through, and fills in their places. Returns the table's
  /// path for each of the profile's.
  std::vector<PathId> add_paths(const std::vector<std::size_t>& records, model::CallTree& tree) {
    const model::CallTree& all = table_.tree;
    std::vector<PathId> used;
    for (const std::size_t record : records) {
      for (PathId path = table_.records[record].path; path != root_path && places_[path] == 0;
           path = all.parent(path)) {
        used.push_back(path);
        places_[path] = path;
      }
    }
    std::ranges::sort(used);
    rows_ += used.size() + 1;
    std::vector<PathId> origins{root_path};
    for (const PathId path : used) {
      PathId parent = places_[all.parent(path)];
      if (all.kind(path) == FrameKind::function && is_row(tree.kind(parent)))
        parent = tree.add(parent, {FrameKind::thread, "0"});
      places_[path] = tree.add(parent, all[path]);
      origins.resize(tree.size(), path);
    }
    return origins;
  }

  /// The sum of exclusive times is too much where threads ran side by side, and Caliper's inclusive
  /// time can be too much where ranks were merged.
  void set_times(const std::vector<Times>& times, const std::vector<PathId>& nodes,
                 Profile& profile) {
    std::vector<Number> below(times.size());
    for (auto row = static_cast<PathId>(times.size()); row-- > 0;) {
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
      profile.add_time(row, 0, ns);
      Number& parents = below[profile.tree.parent(row)];
      parents = parents.value_or(0) + ns;
      if (row > 0 && static_cast<double>(*parents) > 4 * largest_number)
        throw BadFile("the times add up to more than can be");
    }
  }

  Profile profile_of(const std::vector<std::size_t>& records) {
    Profile profile;
    profile.metrics = metrics_;
    const std::vector<PathId> origins = add_paths(records, profile.tree);
    std::vector<Times> times(origins.size());
    GpuWork launched;
    for (const std::size_t record : records) {
      const PathId path = places_[table_.records[record].path];
      for (const auto& [index, metric] : foreign_) {
        if (const double* found = table_.metrics[index].values.find(record))
          profile.add(path, metric, *found);
      }
      if (profile.tree.kind(path) == FrameKind::function) {
        profile.add_unless_zero(path, "samples", value(record, samples_).value_or(0));
        profile.add_unless_zero(path, "sample_time", value(record, sample_time_).value_or(0));
        continue;
      }
      const PathId row = is_row(profile.tree.kind(path)) ? path : profile.tree.parent(path);
      add_gpu_work(record, row, profile.tree, launched);
      const Number own = value(record, choice_.own_time);
      // Host time in a kernel's record belongs to the row that launched it.
      if (own && (row == path || own > 0U)) times[row].own = times[row].own.value_or(0) + *own;
      if (row != path) continue;
      times[row].inclusive = value(record, choice_.time);
      profile.add_unless_zero(row, "visits", value(record, choice_.calls).value_or(0));
      profile.add_unless_zero(row, "iterations", value(record, choice_.iterations).value_or(0));
    }
    for (const PathId origin : origins) places_[origin] = 0;
    set_times(times, origins, profile);
    if (choice_.gpu_time && choice_.gpu_time->meaning.is_inclusive)
      make_exclusive(profile.tree, launched);
    for (const auto& [place, work] : launched) {
      const PathId path = profile.tree.add(place.first, place.second);
      profile.add(path, "launches", work.count);
      profile.add(path, "gpu_time", work.ns);
      profile.add(path, "gpu_bytes", work.bytes);
      profile.add(path, "untimed", work.untimed);
      if (place.first == root_path) gpu_ns_outside_ += static_cast<double>(work.ns);
    }
    return profile;
  }

  const Table& table_;
  Choice choice_;
  std::optional<Chosen> samples_;
  std::optional<Chosen> sample_time_;
  std::set<std::size_t> unread_;
  std::map<std::size_t, model::MetricId> foreign_;  ///< by the table's metric
  model::Metrics metrics_ = metrics::known_metrics();
  std::vector<PathId> places_;  ///< of the table's paths in the profile that is being made, or 0
  std::size_t rows_ = 0;        ///< of all profiles
  bool names_kernels_ = false;
  bool lacks_launches_ = false;
  double gpu_ns_outside_ = 0;
  std::set<PathId> overstated_;    ///< paths whose inclusive time is too much
  std::set<PathId> without_time_;  ///< paths that have times only below them
};

}  // namespace

Import import(const Table& table, OverRanks over) { return Importer(table, over).run(); }

}  // namespace sonde::input
