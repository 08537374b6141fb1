// Variant 7 on the CPU: samples go straight into buckets that fit a core's cache, and each thread
// sorts a bucket and sweeps through it.
#pragma once

#include "miniapps/xsbench/openmp/sweep.hpp"

namespace xsbench {

class OpenmpTuned {
 public:
  OpenmpTuned(const Method& method, const DataView& data);

  /// The summed scores.
  std::uint64_t run(Batch batch, const Probe& probe);

 private:
  DataView data_;
  Sweep sweep_;
  miniapp::HostArray<double> energies_;
};

}  // namespace xsbench
