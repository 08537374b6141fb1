// The CUDA backend: owns the data on the device, and hands each batch to a variant.
#include "miniapps/xsbench/backend.hpp"

#include "miniapps/xsbench/cuda/phases.hpp"
#include "miniapps/xsbench/cuda/tuned.hpp"
#include "miniapps/xsbench/cuda/upload.hpp"

namespace xsbench {
namespace {

using miniapp::cuda::DeviceArray;

class CudaBackend final : public Backend {
 public:
  CudaBackend(const Setup& setup, const Dataset& host)
      : mode_(setup.problem.mode), variant_(setup.method.variant), data_(upload(host)) {
    if (variant_ == tuned_variant) {
      tuned_ = std::make_unique<CudaTuned>(setup.method, data_.view());
    } else {
      phases_ = make_cuda_phases(setup, data_.view(), probe_);
    }
  }

  void wait() override { CUDA_CHECK(cudaDeviceSynchronize()); }

  std::uint64_t run(Batch batch) override {
    return tuned_ ? tuned_->run(batch, probe_) : run_strategy(*phases_, mode_, variant_, batch);
  }

  void watch(Watch watch) override {
    slots_ = DeviceArray<Observation>(watch.capacity);
    seen_ = DeviceArray<unsigned long long>(1);
    slots_.set_to_zero();
    seen_.set_to_zero();
    probe_ = {watch, slots_.data(), seen_.data()};
  }

  std::vector<Observation> observations() override {
    std::vector<Observation> kept = slots_.to_host();
    kept.resize(std::min<std::size_t>(seen_.to_host()[0], kept.size()));
    return kept;
  }

 private:
  Mode mode_;
  int variant_;
  DataArrays<DeviceArray> data_;
  DeviceArray<Observation> slots_;
  DeviceArray<unsigned long long> seen_;
  Probe probe_;
  std::unique_ptr<Phases> phases_;
  std::unique_ptr<CudaTuned> tuned_;
};

}  // namespace

std::unique_ptr<Backend> make_cuda_backend(const Setup& setup, const Dataset& data) {
  miniapp::cuda::use(setup.device);
  return std::make_unique<CudaBackend>(setup, data);
}

}  // namespace xsbench
