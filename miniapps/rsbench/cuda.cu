#include "miniapps/lookup/cuda/plain.cuh"
#include "miniapps/lookup/cuda/sorted.hpp"
#include "miniapps/lookup/cuda/tile.cuh"
#include "miniapps/rsbench/backend.hpp"
#include "miniapps/rsbench/tuned.hpp"

namespace rsbench {

constexpr int tiles_per_multiprocessor = 16;

/// A warp takes a tile of neighbours in energy, so its lanes nearly always load the same pole.
template <int PerLane, bool HasDoppler>
__global__ void __launch_bounds__(warp_size, tiles_per_multiprocessor)
    look_up_tiles(const __grid_constant__ Tiling tiling, SortedView data) {
  const Tile<PerLane> tile(tiling);
  if (tile.is_empty()) return;
  Neighbours<PerLane, HasDoppler> lookups(tile.energies());
  lookups.add_material(data, tile.material());
  tile.finish(rules, [&](int n) { return lookups.xs(n); });
}

namespace {

using Kernel = TileKernel<SortedView>;

template <int PerLane>
Kernel kernel_of(const Problem& problem) {
  return {problem.has_doppler ? look_up_tiles<PerLane, true> : look_up_tiles<PerLane, false>,
          PerLane};
}

/// Three lookups a lane are fastest, once the tiles of fuel are enough to keep the GPU busy.
Kernel kernel_for(const Plan& plan, const Problem& problem) {
  return plan.batch < 750'000 ? kernel_of<1>(problem) : kernel_of<3>(problem);
}

class CudaTuned final : public CudaSorted {
 public:
  CudaTuned(const Plan& plan, const Dataset& data)
      : CudaSorted(plan, rules),
        kernel_(kernel_for(plan, data.problem)),
        data_(upload(SortedPoles(data))) {
    miniapp::cuda::preload(kernel_.function);
  }

 private:
  void look_up(const SortedLookups& lookups) override { kernel_.launch(lookups, data_); }

  Kernel kernel_;
  SortedView data_;
};

}  // namespace

std::unique_ptr<Backend> make_cuda_backend(const Plan& plan, const Dataset& data) {
  if (plan.strategy != tuned_variant) return make_plain<CudaPlain>(plan, data);
  return std::make_unique<CudaTuned>(plan, data);
}

}  // namespace rsbench
