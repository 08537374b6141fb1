#include <algorithm>
#include <sonde/sonde.hpp>

#include "miniapps/xsbench/cuda/tile_kernel.cuh"
#include "miniapps/xsbench/cuda/tuned.hpp"

namespace xsbench {
namespace {

/// As many as run at one time.
unsigned resident_sampling_blocks(std::size_t buckets) {
  int device = 0;
  int multiprocessors = 0;
  int blocks_on_each = 0;
  CUDA_CHECK(cudaGetDevice(&device));
  CUDA_CHECK(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, device));
  CUDA_CHECK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(
      &blocks_on_each, sample_into_buckets, sampling_threads, buckets * sizeof(unsigned)));
  return multiprocessors * blocks_on_each;
}

}  // namespace

CudaTuned::CudaTuned(const Method& method, const DataView& data, int mean_bucket_size)
    : data_(data),
      mean_bucket_size_(mean_bucket_size),
      sizes_(Buckets(method.batch, mean_bucket_size).count()),
      energies_(sizes_.size() * bucket_capacity),
      tally_(1) {
  sampling_blocks_ = resident_sampling_blocks(sizes_.size());
  miniapp::cuda::preload(sort_buckets);
  miniapp::cuda::preload(look_up_tiles);
}

std::uint64_t CudaTuned::run(Batch batch, const Probe& probe) {
  const BucketStore store{Buckets(batch.size, mean_bucket_size_), sizes_.data(), energies_.data(), &tally_.data()->overflowed};
  const unsigned buckets = store.buckets.count();
  {
    SONDE_SCOPE("sampling_kernel");
    sizes_.set_to_zero();
    tally_.set_to_zero();
    const unsigned blocks = std::min(sampling_blocks_, miniapp::cuda::blocks_for(batch.size, samples_per_block));
    const Jump next_round = Jump::over(std::uint64_t{2} * blocks * samples_per_block);
    sample_into_buckets<<<blocks, sampling_threads, buckets * sizeof(unsigned)>>>(
        batch, next_round, store);
    CUDA_CHECK(cudaGetLastError());
  }
  {
    SONDE_SCOPE("sort");
    sort_buckets<<<buckets, sorting_threads>>>(store);
    CUDA_CHECK(cudaGetLastError());
  }
  {
    SONDE_SCOPE("lookup_kernel");
    look_up_tiles<<<buckets * tiles_per_bucket, warp_size>>>(store, data_, probe, &tally_.data()->score);
    CUDA_CHECK(cudaGetLastError());
  }
  SONDE_BEGIN("verification");
  const Tally tally = tally_.to_host()[0];
  SONDE_END("verification");
  if (!tally.overflowed) return tally.score;
  const std::uint64_t half = batch.size / 2;
  return run({batch.first, half}, probe) + run({batch.first + half, batch.size - half}, probe);
}

}  // namespace xsbench
