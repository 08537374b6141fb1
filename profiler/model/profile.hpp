// What one process measured: a tree of paths, and a column for each metric. Times are nanoseconds.
#pragma once

#include <algorithm>
#include <limits>

#include "model/call_tree.hpp"
#include "model/caveats.hpp"
#include "model/column.hpp"
#include "model/insides.hpp"
#include "model/metric.hpp"

namespace sonde::model {

/// The least and the most of some values; empty until there is one.
struct Range {
  std::uint64_t least = std::numeric_limits<std::uint64_t>::max();
  std::uint64_t most = 0;

  [[nodiscard]] bool empty() const { return least > most; }
  void merge(const Range& other) {
    least = std::min(least, other.least);
    most = std::max(most, other.most);
  }
  bool operator==(const Range&) const = default;
};

struct Amounts {
  std::uint64_t count = 0;
  std::uint64_t bytes = 0;
  Range sizes;

  Amounts& operator+=(const Amounts& other) {
    count += other.count;
    bytes += other.bytes;
    sizes.merge(other.sizes);
    return *this;
  }
  bool operator==(const Amounts&) const = default;
};

/// Messages from one world rank to another.
using Traffic = std::map<std::pair<int, int>, Amounts>;

/// Iterations of a loop that followed one another.
struct Block {
  std::uint64_t iterations = 0;
  std::uint64_t ns = 0;

  bool operator==(const Block&) const = default;
};

using Metadata = std::map<std::string, std::string>;

/// What a profile and a summary have in common.
struct Measurement {
  CallTree tree;
  Metrics metrics;
  int rank = 0;  ///< of a summary: the one that it began with, and whose metadata it has
  int job_size = 1;
  Metadata metadata;
  Caveats caveats;
  Traffic traffic;  ///< what was sent, and what was fetched with one-sided calls
  Insides insides{};

  static auto fields(auto& self) {
    return std::tie(self.tree, self.metrics, self.rank, self.job_size, self.metadata, self.caveats,
                    self.traffic, self.insides);
  }
};

/// It holds any double, and any 64-bit count, exactly.
using Number = long double;

/// Pairs of a thread's number, rising from the main thread's 0, and its time.
using ThreadTimes = std::vector<std::pair<std::uint32_t, std::uint64_t>>;

struct Profile : Measurement {
  /// Of rows, with the rows below them. The root has the time of the whole measurement.
  Column<ThreadTimes> times;
  Column<std::vector<Block>> blocks;    ///< of loops
  std::vector<Column<Number>> columns;  ///< by metric, as far as any has a value

  /// Combines the value with the one that is there, as the metric says.
  void add(PathId path, MetricId metric, Number value);
  void add_unless_zero(PathId path, MetricId metric, Number value) {
    if (value != 0) add(path, metric, value);
  }
  void add(PathId path, MetricId amount, const Amounts& amounts);
  void add_time(PathId path, std::uint32_t thread, std::uint64_t ns);
  /// Gives each caller the time of the rows below it.
  void time_callers();

  [[nodiscard]] const Column<Number>& column(MetricId metric) const;
  /// The metrics that have a value.
  [[nodiscard]] std::vector<MetricId> measured() const;
  [[nodiscard]] bool has(PathId path, MetricId metric) const {
    return column(metric).find(path) != nullptr;
  }
  /// 0 if there is none.
  [[nodiscard]] double value(PathId path, MetricId metric) const {
    return static_cast<double>(column(metric).get(path));
  }
  /// 0 if there is none.
  [[nodiscard]] std::uint64_t whole(PathId path, MetricId metric) const;
  [[nodiscard]] Amounts amounts(PathId path, MetricId amount) const;

  /// The longest that one thread spent in a row.
  [[nodiscard]] std::uint64_t wall_ns(PathId path) const;
  /// The sum over all threads.
  [[nodiscard]] std::uint64_t thread_ns(PathId path) const;

  static auto fields(auto& self) {
    return std::tuple_cat(Measurement::fields(self),
                          std::tie(self.times, self.blocks, self.columns));
  }
};

/// Combines `value` with the one that the column has for `path`, if any.
void combine(Column<Number>& column, PathId path, Combine how, Number value);

}  // namespace sonde::model
