// How much of each part of the GPU a kernel uses, and a model of its time from that.
// docs/inside-kernels.md has the method.
#pragma once

#include <optional>
#include <vector>

#include "model/insides.hpp"

namespace sonde::analysis {

namespace inside = model::inside;
using inside::Operation;

/// The parts of a GPU that can bound a kernel.
enum Unit : std::uint8_t {
  dram,
  l2_cache,
  load_store,
  issue,
  fp32_pipe,
  fp64_pipe,
  tensor_pipe,
  integer_pipe,
  special_pipe,
  unit_count,
};

struct UnitFacts {
  std::string_view name;
  inside::Counter counter;
  double attainable;  ///< the share of its peak that the best kernels reach
};

inline constexpr std::array<UnitFacts, unit_count> units{{
    {"DRAM", inside::dram_ns, 0.91},
    {"L2 cache", inside::l2_ns, 0.90},
    {"load/store", inside::load_store_ns, 0.97},
    {"instruction issue", inside::issue_ns, 0.97},
    {"fp32", inside::fp32_ns, 0.96},
    {"fp64", inside::fp64_ns, 0.96},
    {"tensor", inside::tensor_ns, 0.90},
    {"integer", inside::integer_ns, 0.95},
    {"special functions", inside::special_ns, 0.93},
}};

/// What a kernel asks of the GPU, in multiples of its measured time.
struct Demand {
  std::array<double, unit_count> busy{};
  /// The time that its warps would take if they never had to queue for a unit.
  double latency = 0;

  [[nodiscard]] Unit busiest() const;
  /// No kernel with this demand is faster.
  [[nodiscard]] double least_time() const;
  [[nodiscard]] double time() const;
};

struct HotLine {
  inside::Line line;
  inside::Samples samples;
};

class KernelLoad {
 public:
  KernelLoad(const inside::Kernel& measured, const inside::Device& its_device);

  /// Whether there are enough of each to go by.
  [[nodiscard]] bool has_samples() const;
  [[nodiscard]] bool has_counters() const;
  /// Why it has no counters, in a few words.
  [[nodiscard]] std::string_view why_no_counters() const;

  /// For each nanosecond of the kernel: a share from 0 to 1, or GB/s. Nothing if it is unknown.
  [[nodiscard]] std::optional<double> per_ns(inside::Counter counter) const;
  /// The share of its threads that take part in an instruction, if that is known.
  [[nodiscard]] std::optional<double> lanes() const;
  /// The unit that it keeps busy for most of its time, `latency`, or nothing without counters.
  [[nodiscard]] std::string_view bound() const;
  [[nodiscard]] bool is_at_roof() const;

  [[nodiscard]] inside::Samples of(Operation operation) const;
  /// The lines of some operations, or of all, with the most samples first.
  [[nodiscard]] std::vector<HotLine> lines(std::initializer_list<Operation> operations = {}) const;
  /// The stalls of some samples that have any, the most frequent first.
  [[nodiscard]] static std::vector<inside::Stall> ranked(const inside::Samples& samples);

  /// How often a multiprocessor issues such instructions in a cycle.
  [[nodiscard]] double per_cycle(double issued) const;
  /// The share of the load/store pipe that these accesses take if each goes in the fewest passes.
  [[nodiscard]] double least_passes(const inside::Samples& accesses) const;
  /// What these accesses ask for, against what DRAM can give.
  [[nodiscard]] double asked_of_dram(const inside::Samples& accesses) const;
  /// The samples that some instructions would have if no unit had a queue.
  [[nodiscard]] static double unqueued(const inside::Samples& samples);
  /// The part of Demand::latency that those stand for.
  [[nodiscard]] double latency_of(const inside::Samples& samples) const;

  inside::Kernel kernel;
  inside::Device device;
  inside::Samples all;
  /// Without counters, the least that its instructions need.
  Demand demand;

 private:
  void estimate_demand();

  double own_issue_ = 0;  ///< the share of the issue slots that its own instructions take
};

}  // namespace sonde::analysis
