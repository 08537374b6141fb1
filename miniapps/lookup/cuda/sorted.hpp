// Variant 7 on the GPU. It samples and sorts, and a miniapp's kernel looks up. In history mode all
// particles do their first lookup in this way, then all their second, and so on.
#pragma once

#include <optional>

#include "miniapps/lookup/cuda/backend.hpp"
#include "miniapps/lookup/scoring.hpp"

namespace lookup {

struct BucketStore;
struct Key;
struct SortedLookups;
struct BatchResult;

class CudaSorted : public CudaBackend {
 public:
  /// A bucket has room for eight standard deviations above its mean. Should one overflow all the
  /// same, the batch is redone in halves; a test brings that about with a `crowding` above 1.
  CudaSorted(const Plan& plan, Rules rules, int crowding = 1);
  ~CudaSorted() override;

  std::uint64_t run(Batch batch) override;

 protected:
  /// Launches a kernel that scores them.
  virtual void look_up(const SortedLookups& lookups) = 0;

 private:
  /// Nothing, if the buckets do not hold the batch.
  std::optional<std::uint64_t> try_run(Batch batch);
  void sample(Batch batch, const BucketStore& store);

  Workload work_;
  Rules rules_;
  unsigned multiprocessors_;
  int sampling_bytes_;  ///< of shared memory
  int capacity_;
  int mean_size_;
  DeviceArray<int> counters_;
  DeviceArray<Key> keys_;
  DeviceArray<Key> sorted_;
  DeviceArray<BatchResult> result_;
};

}  // namespace lookup
