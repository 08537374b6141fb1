#include "miniapps/lookup/cuda/plain.cuh"
#include "miniapps/lookup/cuda/sorted.hpp"
#include "miniapps/xsbench/backend.hpp"
#include "miniapps/xsbench/cuda/tile_kernel.cuh"

namespace xsbench {
namespace {

struct Shape {
  int per_lane;
  void (*kernel)(Tiling, DataView);
};

template <int PerLane, int TilesPerMultiprocessor>
constexpr Shape shape{PerLane, look_up_tiles<PerLane, TilesPerMultiprocessor>};

/// The more lookups share an interval, the more a lane takes. The bounds are measured on Hopper.
Shape shape_for(const Plan& plan, const Problem& problem) {
  const double per_interval =
      material_shares()[fuel] * static_cast<double>(plan.batch) / problem.points;
  return per_interval < 18 ? shape<1, 24> : per_interval < 75 ? shape<3, 20> : shape<6, 16>;
}

class CudaTuned final : public CudaSorted {
 public:
  CudaTuned(const Plan& plan, const Dataset& data, int crowding)
      : CudaSorted(plan, rules, crowding),
        shape_(shape_for(plan, data.problem)),
        data_(upload(data)) {
    miniapp::cuda::preload(shape_.kernel);
  }

 private:
  void look_up(const SortedLookups& lookups) override {
    const Tiling tiling(lookups, shape_.per_lane);
    shape_.kernel<<<tiling.blocks(), warp_size>>>(tiling, data_);
  }

  Shape shape_;
  DataView data_;
};

}  // namespace

std::unique_ptr<Backend> make_cuda_tuned(const Plan& plan, const Dataset& data, int crowding) {
  return std::make_unique<CudaTuned>(plan, data, crowding);
}

std::unique_ptr<Backend> make_cuda_backend(const Plan& plan, const Dataset& data) {
  if (plan.strategy != tuned_variant) return make_for_grid<CudaPlain>(plan, data);
  return make_cuda_tuned(plan, data, 1);
}

}  // namespace xsbench
