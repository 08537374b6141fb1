// What all CUDA variants have in common: the data on the device, and the probe.
#pragma once

#include "miniapps/common/cuda/runtime.hpp"
#include "miniapps/common/host_array.hpp"
#include "miniapps/lookup/backend.hpp"

namespace lookup {

using miniapp::cuda::DeviceArray;

class CudaBackend : public Backend {
 public:
  explicit CudaBackend(const Plan& plan) { miniapp::cuda::use(plan.device); }

  void wait() override { CUDA_CHECK(cudaDeviceSynchronize()); }

  void watch(Watch watch) override {
    slots_ = DeviceArray<Observation>(watch.capacity);
    seen_ = DeviceArray<unsigned long long>(1);
    slots_.set_to_zero();
    seen_.set_to_zero();
    probe_ = {watch, slots_.data(), seen_.data()};
  }

  std::vector<Observation> observations() override {
    std::vector<Observation> kept = slots_.to_host();
    kept.resize(std::min<std::size_t>(observed_so_far(), kept.size()));
    return kept;
  }

 protected:
  /// A view of a copy on the device, which lasts as long as this.
  template <class Dataset>
  auto upload(const Dataset& data) {
    return data.view([this]<class T>(const miniapp::HostArray<T>& array) {
      return reinterpret_cast<const T*>(data_.emplace_back(std::as_bytes(array.span())).data());
    });
  }

  [[nodiscard]] unsigned long long observed_so_far() const {
    return probe_.is_on() ? seen_.to_host()[0] : 0;
  }

  /// Forgets all but the first `count`.
  void keep_observations(unsigned long long count) {
    if (probe_.is_on())
      CUDA_CHECK(cudaMemcpy(seen_.data(), &count, sizeof count, cudaMemcpyDefault));
  }

  Probe probe_;

 private:
  std::vector<DeviceArray<std::byte>> data_;
  DeviceArray<Observation> slots_;
  DeviceArray<unsigned long long> seen_;
};

}  // namespace lookup
