// What the fixes that involve a GPU do to a window.
#pragma once

#include "waits/fixes.hpp"

namespace sonde::waits {

/// Takes out Sonde's pauses, and what following each launch has cost.
void remove_gpu_overhead(const Window& window, Durations& durations);

/// Where a remedy has met the graph.
struct Reach {
  bool has_lead = false;
  bool has_other_thread = false;

  void merge(const Reach& other) {
    *this = {has_lead || other.has_lead, has_other_thread || other.has_other_thread};
  }
};

Reach apply(const model::Remedy& remedy, const Window& window, Durations& durations);

/// Gives each rank the mean time in the kernels of a family, or in all. Every part calls this.
void balance_gpus(const Window& window, std::optional<std::uint64_t> family, Durations& durations);

/// What a lead does between two launches of kernels, if it sends or receives there.
struct Exchange {
  std::uint32_t first;     ///< of its steps
  std::uint32_t last;      ///< the next launch
  std::int64_t idle_from;  ///< when the kernels since the exchange before have ended
  double kernel_ns;        ///< their time, as far as the exchange does not overlap it already
};

/// Only those before which the host waits for the GPU.
std::vector<Exchange> exchanges_of(const Graph& graph, const Paths& paths);
/// The copies and messages of each exchange go on while the kernels before it run.
void hide_exchanges(const Window& window, Durations& durations);

}  // namespace sonde::waits
