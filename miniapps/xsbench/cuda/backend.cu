#include "miniapps/lookup/cuda/plain.cuh"
#include "miniapps/lookup/cuda/sorted.hpp"
#include "miniapps/xsbench/backend.hpp"
#include "miniapps/xsbench/cuda/tile_kernel.cuh"

namespace xsbench {
namespace {

using Kernel = TileKernel<DataView>;

template <int PerLane, int TilesPerMultiprocessor>
constexpr Kernel kernel{look_up_tiles<PerLane, TilesPerMultiprocessor>, PerLane};

/// The more lookups share an interval, the more a lane takes. The bounds are measured on Hopper.
Kernel kernel_for(const Plan& plan, const Problem& problem) {
  const double per_interval = fuel_lookups_per_interval(plan, problem);
  return per_interval < 18 ? kernel<1, 24> : per_interval < 75 ? kernel<3, 20> : kernel<6, 16>;
}

class CudaTuned final : public CudaSorted {
 public:
  CudaTuned(const Plan& plan, const Dataset& data, int crowding)
      : CudaSorted(plan, rules, crowding),
        kernel_(kernel_for(plan, data.problem)),
        data_(upload(data)) {
    miniapp::cuda::preload(kernel_.function);
  }

 private:
  void look_up(const SortedLookups& lookups) override { kernel_.launch(lookups, data_); }

  Kernel kernel_;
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
