// Variant 7 on the CPU: samples go straight into buckets that fit a core's cache, and each thread
// sorts a bucket and sweeps through it.
#pragma once

#include <memory>
#include <vector>

#include "miniapps/xsbench/openmp/sweep.hpp"

namespace xsbench {

class OpenmpTuned {
 public:
  OpenmpTuned(const Method& method, const DataView& data);
  ~OpenmpTuned();

  /// The summed scores.
  std::uint64_t run(Batch batch, const Probe& probe);

 private:
  class Store;

  DataView data_;
  Sweep sweep_;
  std::vector<std::unique_ptr<Store>> stores_;  ///< one for each thread that samples
};

}  // namespace xsbench
