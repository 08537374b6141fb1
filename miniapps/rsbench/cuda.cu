#include "miniapps/lookup/cuda/plain.cuh"
#include "miniapps/lookup/cuda/sorted.hpp"
#include "miniapps/lookup/cuda/tile.cuh"
#include "miniapps/rsbench/backend.hpp"
#include "miniapps/rsbench/tuned.hpp"

namespace rsbench {

constexpr int lookups_per_lane = 3;
constexpr int tiles_per_multiprocessor = 16;

/// A warp takes a tile of neighbours in energy, so its lanes nearly always load the same pole.
template <bool HasDoppler>
__global__ void __launch_bounds__(warp_size, tiles_per_multiprocessor)
    look_up_tiles(const __grid_constant__ Tiling tiling, SortedView data) {
  const Tile<lookups_per_lane> tile(tiling);
  if (tile.is_empty()) return;
  Neighbours<lookups_per_lane, HasDoppler> lookups(tile.energies());
  lookups.add_material(data, tile.material());
  tile.finish(rules, [&](int n) { return lookups.xs(n); });
}

namespace {

class CudaTuned final : public CudaSorted {
 public:
  CudaTuned(const Plan& plan, const Dataset& data)
      : CudaSorted(plan, rules),
        kernel_(data.problem.has_doppler ? look_up_tiles<true> : look_up_tiles<false>),
        data_(upload(SortedPoles(data))) {
    miniapp::cuda::preload(kernel_);
  }

 private:
  void look_up(const SortedLookups& lookups) override {
    const Tiling tiling(lookups, lookups_per_lane);
    kernel_<<<tiling.blocks(), warp_size>>>(tiling, data_);
  }

  void (*kernel_)(Tiling, SortedView);
  SortedView data_;
};

}  // namespace

std::unique_ptr<Backend> make_cuda_backend(const Plan& plan, const Dataset& data) {
  if (plan.strategy != tuned_variant) return make_plain<CudaPlain>(plan, data);
  return std::make_unique<CudaTuned>(plan, data);
}

}  // namespace rsbench
