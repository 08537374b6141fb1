// What a column of numbers means. Reports and files loop over these descriptions.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "model/sources.hpp"

namespace sonde::model {

/// How two values become one, as when a filter merges two paths. With `none` the result is unknown.
enum class Combine : std::uint8_t { sum, min, max, none };

template <class Value>
Value combined(Combine how, Value a, Value b) {
  return how == Combine::min ? std::min(a, b) : how == Combine::max ? std::max(a, b) : a + b;
}

enum class Extent : std::uint8_t {
  subtree,  ///< recorded for the path itself, and shown together with the paths below it
  self,     ///< recorded and shown for the path itself
  visit,    ///< measured over whole visits, so a path that a filter removes passes nothing on
};

enum class Shown : std::uint8_t {
  always,      ///< wherever it has a value
  by_default,  ///< by the commands that show all they have; a recipe needs an option for it
  on_request,
};

template <class Text>
struct BasicMetric {
  Text name;
  Text title{};  ///< of its column; empty for a figure that only a report of its own shows
  Text unit{};   ///< tables show `ns` as seconds, and `bytes` as MB unless `decimals` is 0
  int decimals = 0;
  Text source{};  ///< that measures it
  Extent extent = Extent::subtree;
  Combine combine = Combine::sum;
  Shown shown = Shown::on_request;
  double least_ns = 0;  ///< the value says little of a shorter row, and is shown there as n/a

  /// What a table divides the values by.
  [[nodiscard]] double scale() const {
    return unit == "ns" ? 1e9 : unit == "bytes" && decimals > 0 ? 1e6 : 1;
  }
  static auto fields(auto& self) {
    auto& [a, b, c, d, e, f, g, h, i] = self;
    return std::tie(a, b, c, d, e, f, g, h, i);
  }
};

using Metric = BasicMetric<std::string>;

enum class Statistic : std::uint8_t { sum, min, max, avg };

/// A column with a title of its own, for a statistic of a figure; see model/figures.hpp.
struct Selection {
  std::string figure;
  Statistic of_readings;
  /// For a table with one line for all ranks; nothing for a table of single ranks. The mean of the
  /// readings is always over all ranks.
  std::optional<Statistic> of_ranks;
  std::string title;
  std::string attribute{};  ///< in a .cali file, if that is not the title
  std::string unit{};
};

/// The metrics that a user has asked to see.
struct MetricNames {
  std::set<std::string, std::less<>> names;
  bool all = false;  ///< that were measured
  std::vector<Selection> selections{};
  std::set<std::string, std::less<>> hidden{};  ///< of those that a report shows unasked

  [[nodiscard]] bool has(const Metric& metric) const { return all || names.contains(metric.name); }
};

/// The metrics that analyses refer to. docs/metrics.md explains those with a title.
inline constexpr auto builtin_metrics = [] {
  using enum Extent;
  using enum Combine;
  constexpr std::string_view gpu = gpu_source;
  constexpr Shown by_default = Shown::by_default;
  return std::to_array<BasicMetric<std::string_view>>({
      {"visits", "Calls", "", 0, "", visit},
      {"iterations", "Iterations", "", 0, "", visit},
      {"shortest_visit", "Shortest visit ns", "", 0, "", visit, min},
      {"longest_visit", "Longest visit ns", "", 0, "", visit, max},
      {"left_open", "", "", 0, "", visit, max},
      {"bytes", "Declared MB", "bytes", 6, "", self},
      {"fp32_flops", "Declared fp32 FLOPs", "", 0, "", self},
      {"fp64_flops", "Declared fp64 FLOPs", "", 0, "", self},
      {"host_peak", "Mem HWM MB", "bytes", 3, "host_memory", subtree, max, by_default},
      {"gpu_peak", "GPU Mem HWM MB", "bytes", 3, "gpu_memory", subtree, max, by_default},
      {"samples", "Samples", "", 0, "samples", subtree, sum, by_default},
      {"sample_time", "Sampled time", "ns", 6, "samples", subtree, sum, by_default},
      {"context_ns", "Context creation", "ns", 6, gpu},
      {"module_ns", "Module loading", "ns", 6, gpu},
      {"gpu_idle_ns", "GPU idle", "ns", 6, gpu},
      {"gpu_busy", "GPU Busy", "ns", 6, gpu, visit, none},
      // Of GPU work:
      {"launches", "GPU launches", "", 0, gpu},
      {"gpu_time", "GPU time", "ns", 6, gpu},
      {"gpu_bytes", "GPU copy MB", "bytes", 6, gpu},
      {"untimed", "Untimed launches", "", 0, gpu},
      {"idle_before_ns", "GPU idle before", "ns", 6, gpu},
      {"overlap_ns", "GPU overlap", "ns", 6, gpu},
      {"narrow", "Narrow launches", "", 0, gpu},
      {"narrow_ns", "Narrow time", "ns", 6, gpu},
      {"narrow_blocks", "Narrow blocks", "", 0, gpu},
      {"counted", "Counted launches", "", 0, "gpu_counters"},
      {"counted_ns", "Counted time", "ns", 6, "gpu_counters"},
      {"dram_bytes", "Counted DRAM MB", "bytes", 6, "gpu_counters"},
      {"counted_fp32", "Counted fp32 FLOPs", "", 0, "gpu_counters"},
      {"counted_fp64", "Counted fp64 FLOPs", "", 0, "gpu_counters"},
      // Derived by analyses, and only in summaries:
      {"time", "", "ns", 6},
      {"own_time", "", "ns", 6},
      {"thread_time", "", "ns", 6},
      {"threads"},
      {"own_gpu_time", "", "ns", 6},
      {"gpu_copy_time", "", "ns", 6},  // the GPU time that is not kernels
      {"own_gpu_copy_time", "", "ns", 6},
      {"to_device", "", "bytes", 6, gpu},
      {"to_host", "", "bytes", 6, gpu},
      {"on_device", "", "bytes", 6, gpu},
      {"messages", "", "", 0, "mpi"},
      {"message_bytes", "", "", 0, "mpi"},
      {"smallest_message"},
      {"largest_message"},
      {"work", "", "ns", 6},
      {"wait", "", "ns", 6},
      {"least_work", "", "ns", 6},
      {"most_work", "", "ns", 6},
      {"first_iteration"},
      {"slowest_rate", "", "", 2},
      {"fastest_rate", "", "", 2},
      {"flops"},
      {"memory_time"},  // what the bytes would take at the ceiling
      {"compute_time"},
  });
}();

/// What a row can do with bytes. Each stands for four metrics: a count under this name, and then
/// NAME.bytes, NAME.min and NAME.max, whose decimals are given here.
inline constexpr auto amount_metrics = std::to_array<BasicMetric<std::string_view>>({
    {"sent", "Sent", "bytes", 0, "mpi"},
    {"received", "Received", "bytes", 0, "mpi"},
    {"collective", "Collective", "bytes", 0, "mpi"},
    {"copied", "Deep copy", "bytes", 6, "kokkos"},
    {"allocated", "Allocated", "bytes", 6, "kokkos"},
    {"freed", "Freed", "bytes", 6, "kokkos"},
    {"read", "Read", "bytes", 0, "mpi"},
    {"written", "Written", "bytes", 0, "mpi"},
});

/// A built-in metric has the same number everywhere, and code names it by a string literal, which
/// the compiler checks: `profile.value(path, "visits")`. Any other has a number in one Metrics.
struct MetricId {
  static constexpr std::size_t first_amount = builtin_metrics.size();
  static constexpr std::size_t first_added = first_amount + 4 * amount_metrics.size();

  MetricId() = default;
  constexpr explicit MetricId(std::size_t number) : index(static_cast<std::uint32_t>(number)) {}
  consteval MetricId(const char* name) {
    while (index < first_amount && builtin_metrics[index].name != name) ++index;
    while (index >= first_amount && amount_metrics.at(amount_index()).name != name) index += 4;
  }

  [[nodiscard]] constexpr bool is_builtin() const { return index < first_added; }
  auto operator<=>(const MetricId&) const = default;

  // For the count of an amount, such as "sent":
  static constexpr MetricId of_amount(std::size_t row) { return MetricId(first_amount + 4 * row); }
  [[nodiscard]] constexpr std::size_t amount_index() const { return (index - first_amount) / 4; }
  [[nodiscard]] constexpr MetricId bytes() const { return MetricId(index + 1); }
  [[nodiscard]] constexpr MetricId smallest() const { return MetricId(index + 2); }
  [[nodiscard]] constexpr MetricId largest() const { return MetricId(index + 3); }

  std::uint32_t index = 0;
};

/// The built-in metrics, and then those that meters, sources and files have added.
class Metrics {
 public:
  /// A name that was added before keeps its number and its description.
  MetricId add(const Metric& metric);
  /// Makes tables show at least so many decimals of an added metric.
  void raise_decimals(MetricId id, int decimals);
  /// An added metric hides a built-in one of the same name.
  [[nodiscard]] std::optional<MetricId> find(std::string_view name) const;
  /// The number here of a metric of `other`; one that has no values if it is not here.
  [[nodiscard]] MetricId translate(const Metrics& other, MetricId theirs) const;
  [[nodiscard]] const Metric& operator[](MetricId id) const;
  [[nodiscard]] std::vector<MetricId> ids() const;

  static auto fields(auto& self) { return std::tie(self.added_, self.by_name_); }

 private:
  std::vector<Metric> added_;
  std::map<std::string, MetricId, std::less<>> by_name_;
};

}  // namespace sonde::model
