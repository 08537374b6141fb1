#include <algorithm>
#include <sonde/sonde.hpp>

#include "miniapps/lookup/cuda/bucket_kernels.cuh"
#include "miniapps/lookup/cuda/sorted.hpp"

namespace lookup {
namespace {

static_assert(largest_batch / (fine_per_coarse * CudaSorted::usual_bucket_size) + material_count <=
              max_coarse_buckets);
static_assert(coarse_capacity % scatter_size == 0);

}  // namespace

CudaSorted::CudaSorted(const Plan& plan, int mean_bucket_size)
    : CudaBackend(plan),
      mean_coarse_size_(fine_per_coarse * mean_bucket_size),
      most_coarse_buckets_(Buckets(plan.batch, mean_coarse_size_).count()),
      sampling_blocks_(blocks_per_multiprocessor *
                       miniapp::cuda::attribute(cudaDevAttrMultiProcessorCount)),
      sizes_(most_coarse_buckets_ * (1 + fine_per_coarse)),
      coarse_energies_(most_coarse_buckets_ * coarse_capacity),
      fine_energies_(coarse_energies_.size()),
      tally_(1) {
  miniapp::cuda::preload(sample_into_buckets);
  miniapp::cuda::preload(split_buckets);
  miniapp::cuda::preload(sort_buckets);
}

std::uint64_t CudaSorted::run(Batch batch) {
  const Buckets buckets(batch.size, mean_coarse_size_);
  const unsigned fine_buckets = buckets.count() * fine_per_coarse;
  bool* overflowed = &tally_.data()->overflowed;
  const CoarseStore coarse{sizes_.data(), coarse_energies_.data(), overflowed};
  const FineStore fine{sizes_.data() + most_coarse_buckets_, fine_energies_.data(), overflowed};
  {
    SONDE_SCOPE("sampling_kernel");
    sizes_.set_to_zero();
    tally_.set_to_zero();
    const unsigned blocks =
        std::min(sampling_blocks_, miniapp::cuda::blocks_for(batch.size, scatter_size));
    const Jump next_round = Jump::over(std::uint64_t{2} * blocks * scatter_size);
    sample_into_buckets<<<blocks, block_threads>>>(batch, next_round, buckets, coarse);
    CUDA_CHECK(cudaGetLastError());
  }
  {
    SONDE_SCOPE("sort");
    split_buckets<<<dim3(coarse_capacity / scatter_size, buckets.count()), block_threads>>>(
        buckets, coarse, fine);
    sort_buckets<<<fine_buckets, block_threads>>>(buckets, fine);
    CUDA_CHECK(cudaGetLastError());
  }
  {
    SONDE_SCOPE("lookup_kernel");
    look_up({buckets, fine, &tally_.data()->score});
    CUDA_CHECK(cudaGetLastError());
  }
  SONDE_BEGIN("verification");
  const Tally tally = tally_.to_host()[0];
  SONDE_END("verification");
  if (!tally.overflowed) return tally.score;
  const std::uint64_t half = batch.size / 2;
  return run({batch.first, half}) + run({batch.first + half, batch.size - half});
}

}  // namespace lookup
