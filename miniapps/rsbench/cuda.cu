#include "miniapps/lookup/cuda/bucket_store.cuh"
#include "miniapps/lookup/cuda/plain.cuh"
#include "miniapps/lookup/cuda/sorted.hpp"
#include "miniapps/rsbench/backend.hpp"
#include "miniapps/rsbench/tuned.hpp"

namespace rsbench {

constexpr int lookups_per_lane = 3;
constexpr int tiles_per_multiprocessor = 16;
constexpr int tile_size = warp_size * lookups_per_lane;
constexpr int tiles_per_bucket = fine_capacity / tile_size;
static_assert(fine_capacity % tile_size == 0);

/// A warp takes a tile of neighbours in energy, so its lanes nearly always load the same pole.
template <bool HasDoppler>
__global__ void __launch_bounds__(warp_size, tiles_per_multiprocessor)
    look_up_tiles(SortedLookups sorted, SortedView data, Probe probe) {
  const int bucket = blockIdx.x / tiles_per_bucket;
  const int tile_start = blockIdx.x % tiles_per_bucket * tile_size;
  const int size = sorted.store.size_of(bucket);
  if (tile_start >= size) return;

  // Past the end of the bucket a lane repeats the last lookup, and does not score it.
  const int first = tile_start + threadIdx.x * lookups_per_lane;
  std::array<double, lookups_per_lane> energies;
#pragma unroll
  for (int n = 0; n < lookups_per_lane; ++n) {
    energies[n] = sorted.store.energies_of(bucket)[min(first + n, size - 1)];
  }
  const int material = sorted.material_of(bucket);
  Neighbours<lookups_per_lane, HasDoppler> lookups(energies);
  lookups.add_material(data, material);

  unsigned score = 0;
#pragma unroll
  for (int n = 0; n < lookups_per_lane; ++n) {
    if (first + n >= size) continue;
    score += score_of(lookups.xs(n), rules);
    probe.observe({energies[n], material}, lookups.xs(n));
  }
  sorted.add_score(score);
}

namespace {

class CudaTuned final : public CudaSorted {
 public:
  CudaTuned(const Plan& plan, const Dataset& data)
      : CudaSorted(plan),
        kernel_(data.problem.has_doppler ? look_up_tiles<true> : look_up_tiles<false>),
        data_(upload(SortedPoles(data))) {
    miniapp::cuda::preload(kernel_);
  }

 private:
  void look_up(const SortedLookups& lookups) override {
    kernel_<<<lookups.fine_buckets() * tiles_per_bucket, warp_size>>>(lookups, data_, probe_);
  }

  void (*kernel_)(SortedLookups, SortedView, Probe);
  SortedView data_;
};

}  // namespace

std::unique_ptr<Backend> make_cuda_backend(const Plan& plan, const Dataset& data) {
  if (plan.strategy != tuned_variant) return make_plain<CudaPlain>(plan, data);
  return std::make_unique<CudaTuned>(plan, data);
}

}  // namespace rsbench
