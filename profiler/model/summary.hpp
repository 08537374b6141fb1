// The figures of a report, over one rank or many. Its size follows the number of distinct paths and
// not the number of ranks, and merging summaries gives the same figures in any order.
#pragma once

#include <set>

#include "model/profile.hpp"
#include "model/remedy.hpp"

namespace sonde::model {

/// One metric of one path, over the ranks that have it. With no rank, it could not be measured.
struct RankStats {
  int ranks = 0;
  int max_rank = 0;  ///< the lowest rank that has the maximum
  double min = 0;
  double max = 0;
  double sum = 0;

  [[nodiscard]] double mean() const { return sum / ranks; }
  void merge(const RankStats& other);
  bool operator==(const RankStats&) const = default;
};

/// Where in the source to make a change. Any part may be unknown.
struct Place {
  std::string function{};
  std::string file{};
  std::uint32_t line = 0;
  std::uint32_t offset = 0;
  std::string kernel{};

  [[nodiscard]] Location location() const { return {"", file, line, offset, function}; }
  static auto fields(auto& self) {
    return std::tie(self.function, self.file, self.line, self.offset, self.kernel);
  }
};

/// Something to fix, as the rank that has most at stake saw it.
struct Finding {
  std::string rule;
  std::string region;  ///< empty for the whole run
  std::string evidence;
  std::string change;
  double gain_ns = 0;  ///< a prediction if there is `at_most_ns`, and else an upper bound
  int rank = 0;
  int ranks = 1;  ///< that have it; 0 if it comes of comparing them
  Place place{};
  std::optional<double> at_most_ns{};
  Remedy remedy{};

  static auto fields(auto& self) {
    auto& [a, b, c, d, e, f, g, h, i, j] = self;
    return std::tie(a, b, c, d, e, f, g, h, i, j);
  }
};

/// In place of a rule, for a kernel that has nothing to fix. Its `gain_ns` is its time.
constexpr const char* at_roof = "at-roof";

struct Waits;

class Summary : public Measurement {
 public:
  /// Between more pairs of ranks than this, only the heaviest traffic is kept.
  static constexpr std::size_t most_pairs = 256;

  Summary() = default;
  /// It has the profile's frames, no traffic or insides, and no path but the root, which has the
  /// wall time.
  explicit Summary(const Profile& profile);

  /// Adds the rows of that profile. Returns the place of each of its paths; GPU work and samples
  /// have the place of their row.
  std::vector<PathId> add_rows(const Profile& profile);

  /// Adds to a value of this rank. Not after a merge.
  void add(PathId path, MetricId metric, Number value);
  /// Replaces a value of this rank by "could not be measured".
  void mark_unavailable(PathId path, MetricId metric);
  /// Takes in the value that other ranks have.
  void merge(PathId path, MetricId metric, RankStats stats);
  void add_traffic(const Traffic& more);
  /// Returns the place of each path of `other`. New paths come after their siblings.
  std::vector<PathId> merge(const Summary& other);

  /// Nothing if nothing happened.
  [[nodiscard]] std::optional<RankStats> find(PathId path, MetricId metric) const;
  [[nodiscard]] double sum(PathId path, MetricId metric) const {
    return find(path, metric).value_or(RankStats{}).sum;
  }
  /// Calls `visit(path, stats)` for each path that was given the metric.
  void for_each(MetricId metric, auto visit) const {
    if (metric.index >= values_.size()) return;
    const auto& [own, merged] = values_[metric.index];
    merged.for_each(visit);
    own.for_each([&, &others = merged](PathId path, double /*value*/) {
      if (others.find(path) == nullptr) visit(path, *find(path, metric));
    });
  }
  /// Whether any path was given the metric.
  [[nodiscard]] bool has(MetricId metric) const;

  int ranks = 1;
  std::set<MetricId> unavailable;  ///< in each row that has no value
  std::map<std::pair<std::string, std::string>, Finding> findings;  ///< by rule and row
  std::shared_ptr<const Waits> waits;  ///< of the whole job, added after the merge; or null

  static auto fields(auto& self) {
    return std::tuple_cat(Measurement::fields(self),
                          std::tie(self.ranks, self.unavailable, self.findings, self.values_));
  }

 private:
  /// The values of the first rank, with NaN for unavailable, and what merging has made of them. So
  /// one process pays 8 bytes for a value, and not 32.
  using Values = std::pair<Column<double>, Column<RankStats>>;

  Values& values_of(MetricId metric);

  std::vector<Values> values_;  ///< by metric
};

}  // namespace sonde::model
