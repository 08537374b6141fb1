// Comparing two sets of runs, path by path. docs/saved.md gives the method.
#pragma once

#include <span>

#include "analysis/tree.hpp"

namespace sonde::analysis {

/// A figure on one side: the slowest rank's, over the runs.
struct Sample {
  double median = 0;
  double least = 0;
  double most = 0;
  double noise = 0;             ///< the standard error of the median; 0 with one run
  bool is_unavailable = false;  ///< no run measured it, which is not the same as 0
};

/// How much larger the standard error of a median is than that of a mean.
constexpr double median_error = 1.25;

/// Of one value for each run.
Sample sample_of(std::vector<double> values);

struct Pair {
  Sample a;
  Sample b;

  /// One side has a figure, and the other did not measure it.
  [[nodiscard]] bool is_one_sided() const {
    return (a.is_unavailable && b.most > 0) || (b.is_unavailable && a.most > 0);
  }
  [[nodiscard]] double change() const { return is_one_sided() ? 0 : b.median - a.median; }
};

enum class Outcome : std::uint8_t {
  same,     ///< within the threshold or the floor
  unclear,  ///< beyond both, but not beyond the noise
  faster,
  slower,
  slower_within,  ///< but the cause is elsewhere: inside it, or it is a wait that moved
  added,
  gone,
};

struct Difference {
  Outcome outcome = Outcome::same;
  bool is_on_gpu = false;  ///< it is the GPU time that changed
  Pair time;               ///< in nanoseconds
  Pair gpu_time;
  Pair calls;  ///< of all ranks
  Pair bytes;  ///< copied, sent, received or declared by the path itself, on all ranks
};

/// A metric beyond times, calls and bytes. It is shown, and never judged.
struct MetricDifference {
  MetricId metric;
  Pair values;  ///< the most of any rank, or the least for a minimum
};

/// A sampled function, wherever it was called. It tells where a change lies, and makes no
/// regression.
struct FunctionDifference {
  std::string name;
  Outcome outcome = Outcome::same;
  Pair time;     ///< in the function itself, on the average rank; its noise is never 0
  Pair samples;  ///< of all ranks
};

struct Tolerance {
  double share = 0.1;
  double floor_ns = 1e7;
};

struct Comparison {
  Summary paths;                        ///< of both sides; only its tree and its metrics count
  std::vector<Difference> differences;  ///< by path
  model::Column<std::vector<MetricDifference>> other_metrics;  ///< by path
  std::set<std::string> one_sided;  ///< the titles of the metrics that only one side has
  std::map<std::string, std::pair<std::string, std::string>> metadata;  ///< where the sides differ
  std::array<std::size_t, 2> runs{};
  Tolerance tolerance;
  std::vector<FunctionDifference> functions{};  ///< from compare_functions()

  [[nodiscard]] bool has_regression() const;
  /// Although there are some.
  [[nodiscard]] bool shares_no_path() const;
};

/// All that a comparison needs of one run.
Summary summary_of(std::span<const Profile> ranks);

/// Each side has at least one summary. The metrics that are shown only on request are compared if
/// `asked` names them.
Comparison compare(std::span<const Summary> a, std::span<const Summary> b, Tolerance tolerance,
                   const model::MetricNames& asked = {});

}  // namespace sonde::analysis
