// The rules about the inside of a kernel. Each says what the kernel would ask of the GPU after its
// fix, and the model of analysis/kernel_load.hpp turns that into a time.
#pragma once

#include "analysis/kernels.hpp"

namespace sonde::analysis {

struct Cure {
  const char* rule;
  inside::Line line;
  std::string evidence;
  std::string change;
  Demand after{};
  /// The share of the samples that are the fault's. Time that the model does not explain is taken
  /// to go with the fault in that proportion.
  double blamed = 0;
  bool needs_counters = false;  ///< to be sure of, so without them only a large gain counts

  // From 0 to 1, of the kernel's time; cures_of() finds them:
  double gain = 0;
  double most_gain = 0;
};

/// The fixes that are worth making, the best first.
std::vector<Cure> cures_of(const Kernel& kernel);

/// Adds the findings about kernels to a summary of advice.
void apply_kernel_rules(const Profile& profile, const NameTest& skipped, Summary& summary);

/// A sentence for each of the longest kernels that is at its roof, of a merged summary of advice.
std::vector<std::string> kernels_at_roof(const Summary& summary);

// The rules. The kernel has a load, with samples.

using KernelRule = std::optional<Cure>(const Kernel& kernel, const KernelLoad& load);
KernelRule uncoalesced_access, bank_conflicts, contended_atomics, local_memory;
KernelRule double_precision, costly_math, divergence, low_occupancy, barrier_wait, partial_wave;

/// Takes some instructions out of a demand, `times` over.
inline void remove(const inside::Samples& samples, const KernelLoad& load, Demand& demand,
                   double times = 1) {
  const double kept = std::max(1 - times * samples.issued() / load.all.issued(), 0.02);
  demand.busy[issue] = std::min(demand.busy[issue], load.demand.busy[issue] * kept);
  demand.busy[fp32_pipe] = std::min(demand.busy[fp32_pipe], demand.busy[issue]);
  demand.busy[integer_pipe] = std::min(demand.busy[integer_pipe], demand.busy[issue]);
  demand.latency = std::max(demand.latency - std::min(times, 1.0) * load.latency_of(samples), 0.0);
}

inline double most(const Kernel& kernel, model::launch::Figure figure) {
  return kernel.figures.at(figure).value_or(Spread{}).most;
}

inline double share_of(const inside::Samples& samples, const KernelLoad& load) {
  return samples.total() / load.all.total();
}

inline double percent(double share) { return 100 * std::min(share, 1.0); }

}  // namespace sonde::analysis
