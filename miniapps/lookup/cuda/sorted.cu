#include <algorithm>
#include <sonde/sonde.hpp>

#include "miniapps/lookup/cuda/sampling_kernels.cuh"
#include "miniapps/lookup/cuda/sort_kernel.cuh"
#include "miniapps/lookup/cuda/sorted.hpp"
#include "miniapps/lookup/cuda/tile.cuh"

namespace lookup {
namespace {

using miniapp::cuda::blocks_for;

/// Lets a kernel have all the shared memory of a block, and says how much of that is dynamic.
template <class Kernel>
int allow_all_shared_memory(Kernel* kernel) {
  cudaFuncAttributes attributes{};
  CUDA_CHECK(cudaFuncGetAttributes(&attributes, kernel));
  const int bytes = miniapp::cuda::attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin) -
                    static_cast<int>(attributes.sharedSizeBytes);
  CUDA_CHECK(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes));
  return bytes;
}

/// As large as a block can sort, unless that would leave multiprocessors idle.
int capacity_for(std::uint64_t batch, unsigned multiprocessors) {
  const int fitting = allow_all_shared_memory(sort_buckets) / static_cast<int>(sizeof(Key));
  const int most = std::min(fitting, most_keys_per_thread * sort_threads);
  const auto share = static_cast<int>(batch * 4 / 3 / multiprocessors);
  return std::clamp(share, sort_threads, most) / warp_size * warp_size;
}

}  // namespace

CudaSorted::CudaSorted(const Plan& plan, Rules rules, int crowding)
    : CudaBackend(plan),
      work_(plan.work),
      rules_(rules),
      multiprocessors_(miniapp::cuda::attribute(cudaDevAttrMultiProcessorCount)),
      sampling_bytes_(allow_all_shared_memory(sample_into_buckets)),
      capacity_(capacity_for(plan.batch, multiprocessors_)),
      mean_size_(crowding * mean_size_for(capacity_)),
      counters_(4 * max_buckets),
      keys_(std::size_t{1} * capacity_ *
            std::min(Buckets(plan.batch, mean_size_).count(), max_buckets)),
      sorted_(keys_.size()),
      result_(1) {
  miniapp::cuda::preload(start_particles);
}

CudaSorted::~CudaSorted() = default;

void CudaSorted::sample(Batch batch, const BucketStore& store) {
  SONDE_SCOPE("sampling_kernel");
  counters_.set_to_zero();
  result_.set_to_zero();
  if (work_.mode == Mode::history) {
    start_particles<<<blocks_for(batch.size, gpu_block), gpu_block>>>(batch, work_.lookups, rules_,
                                                                      store);
  } else {
    constexpr int bytes_per_thread = sampling_threads * shared_bytes_per_sample;
    const int table_bytes = store.buckets.count() * static_cast<int>(sizeof(int));
    const int most =
        std::min((sampling_bytes_ - table_bytes) / bytes_per_thread, most_samples_per_thread);
    const unsigned threads = multiprocessors_ * sampling_threads;
    const unsigned in_all = blocks_for(batch.size, threads);
    const auto per_thread = static_cast<int>(blocks_for(in_all, blocks_for(in_all, most)));
    const Rounds rounds{per_thread, Jump::over(std::uint64_t{2} * threads * per_thread)};
    sample_into_buckets<<<multiprocessors_, sampling_threads,
                          per_thread * bytes_per_thread + table_bytes>>>(batch, rounds, store);
  }
  CUDA_CHECK(cudaGetLastError());
}

std::optional<std::uint64_t> CudaSorted::try_run(Batch batch) {
  const Buckets buckets(batch.size, mean_size_);
  if (buckets.count() > max_buckets) return std::nullopt;
  // Particles arrive one by one, and would queue for counters that share a cache line.
  const bool is_history = work_.mode == Mode::history;
  const int spacing = is_history ? static_cast<int>(counters_.size()) / buckets.count() : 1;
  const BucketStore store{buckets, capacity_, spacing, counters_.data(), keys_.data()};
  sample(batch, store);

  for (std::uint64_t left = is_history ? work_.lookups : 1; left > 0; --left) {
    {
      SONDE_SCOPE("sort");
      const unsigned blocks = std::min<unsigned>(buckets.count(), multiprocessors_);
      sort_buckets<<<blocks, sort_threads, capacity_ * sizeof(Key)>>>(store, sorted_.data(),
                                                                      result_.data());
      CUDA_CHECK(cudaGetLastError());
      if (left > 1) counters_.set_to_zero();
    }
    SONDE_SCOPE("lookup_kernel");
    look_up({store, sorted_.data(), result_.data(), probe_, left > 1});
    CUDA_CHECK(cudaGetLastError());
  }
  SONDE_SCOPE("verification");
  const BatchResult result = result_.to_host()[0];
  if (result.overflowed) return std::nullopt;
  return result.score;
}

std::uint64_t CudaSorted::run(Batch batch) {
  const unsigned long long observed = observed_so_far();
  if (const auto score = try_run(batch)) return *score;
  keep_observations(observed);
  const std::uint64_t half = batch.size / 2;
  return run({batch.first, half}) + run({batch.first + half, batch.size - half});
}

}  // namespace lookup
