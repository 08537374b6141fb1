// Variant 7 on the GPU, in three kernels: samples go straight into buckets, a block sorts each
// bucket in shared memory, and a warp looks up each tile of sorted neighbours.
#pragma once

#include "miniapps/common/cuda/runtime.hpp"
#include "miniapps/xsbench/tuned.hpp"

namespace xsbench {

class CudaTuned {
 public:
  static constexpr int usual_bucket_size = 4096;

  /// `data` is on the device, with the hash grid. Buckets have room for 4608 lookups, which is eight
  /// standard deviations above the usual mean; should one overflow, the batch is redone in halves.
  CudaTuned(const Method& method, const DataView& data, int mean_bucket_size = usual_bucket_size);

  /// The summed scores. Returns once they are done.
  std::uint64_t run(Batch batch, const Probe& probe);

 private:
  struct Tally {
    unsigned long long score;
    bool overflowed;
  };

  DataView data_;
  int mean_bucket_size_;
  unsigned sampling_blocks_;
  miniapp::cuda::DeviceArray<unsigned> sizes_;
  miniapp::cuda::DeviceArray<double> energies_;
  miniapp::cuda::DeviceArray<Tally> tally_;
};

}  // namespace xsbench
