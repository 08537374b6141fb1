#include "miniapps/lookup/cuda/plain.cuh"
#include "miniapps/lookup/cuda/sorted.hpp"
#include "miniapps/xsbench/backend.hpp"
#include "miniapps/xsbench/cuda/tile_kernel.cuh"

namespace xsbench {
namespace {

class CudaTuned final : public CudaSorted {
 public:
  CudaTuned(const Plan& plan, const Dataset& data, int mean_bucket_size)
      : CudaSorted(plan, mean_bucket_size), data_(upload(data)) {
    miniapp::cuda::preload(look_up_tiles);
  }

 private:
  void look_up(const SortedLookups& lookups) override {
    look_up_tiles<<<lookups.fine_buckets() * tiles_per_bucket, warp_size>>>(lookups, data_, probe_);
  }

  DataView data_;
};

}  // namespace

std::unique_ptr<Backend> make_cuda_tuned(const Plan& plan, const Dataset& data,
                                         int mean_bucket_size) {
  return std::make_unique<CudaTuned>(plan, data, mean_bucket_size);
}

std::unique_ptr<Backend> make_cuda_backend(const Plan& plan, const Dataset& data) {
  if (plan.strategy != tuned_variant) return make_for_grid<CudaPlain>(plan, data);
  return make_cuda_tuned(plan, data, CudaSorted::usual_bucket_size);
}

}  // namespace xsbench
