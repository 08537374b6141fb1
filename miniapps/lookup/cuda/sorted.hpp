// Variant 7 on the GPU: bucket_kernels.cuh samples and sorts, and a miniapp's kernel looks up.
#pragma once

#include "miniapps/lookup/cuda/backend.hpp"

namespace lookup {

struct SortedLookups;

class CudaSorted : public CudaBackend {
 public:
  /// A fine bucket has room for 4608 lookups, eight standard deviations above this. Should one
  /// overflow all the same, the batch is redone in halves.
  static constexpr int usual_bucket_size = 4096;

  explicit CudaSorted(const Plan& plan, int mean_bucket_size = usual_bucket_size);

  std::uint64_t run(Batch batch) override;

 protected:
  /// Launches a kernel that scores them.
  virtual void look_up(const SortedLookups& lookups) = 0;

 private:
  struct Tally {
    unsigned long long score;
    bool overflowed;
  };

  int mean_coarse_size_;
  std::size_t most_coarse_buckets_;
  unsigned sampling_blocks_;
  DeviceArray<int> sizes_;  ///< of the coarse buckets, then of the fine ones
  DeviceArray<double> coarse_energies_;
  DeviceArray<double> fine_energies_;
  DeviceArray<Tally> tally_;
};

}  // namespace lookup
