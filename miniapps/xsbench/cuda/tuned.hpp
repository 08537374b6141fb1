// Variant 7 on the GPU: bucket_kernels.cuh samples and sorts, and tile_kernel.cuh looks up.
#pragma once

#include "miniapps/common/cuda/runtime.hpp"
#include "miniapps/xsbench/tuned.hpp"

namespace xsbench {

class CudaTuned {
 public:
  /// A fine bucket has room for 4608 lookups, eight standard deviations above this. Should one
  /// overflow all the same, the batch is redone in halves.
  static constexpr int usual_bucket_size = 4096;

  /// `data` is on the device, with the hash grid.
  CudaTuned(const Method& method, const DataView& data, int mean_bucket_size = usual_bucket_size);

  /// The summed scores. Returns once they are done.
  std::uint64_t run(Batch batch, const Probe& probe);

 private:
  struct Tally {
    unsigned long long score;
    bool overflowed;
  };

  DataView data_;
  int mean_coarse_size_;
  std::size_t most_coarse_buckets_;
  unsigned sampling_blocks_;
  miniapp::cuda::DeviceArray<int> sizes_;  ///< of the coarse buckets, then of the fine ones
  miniapp::cuda::DeviceArray<double> coarse_energies_;
  miniapp::cuda::DeviceArray<double> fine_energies_;
  miniapp::cuda::DeviceArray<Tally> tally_;
};

}  // namespace xsbench
