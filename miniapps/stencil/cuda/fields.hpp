// Fields in GPU memory. Kernels run on the default stream, and halos travel on another.
#pragma once

#include "miniapps/common/cuda/runtime.hpp"
#include "miniapps/stencil/cuda/launcher.hpp"
#include "miniapps/stencil/fields.hpp"

namespace stencil {

template <class Real>
class CudaFields final : public Fields {
 public:
  /// The plan's device must be the current one.
  explicit CudaFields(const FieldPlan& plan);

  [[nodiscard]] Real* data(Array array) const {
    return arrays_[slot(array)].data() + plan().lead(array);
  }

  /// The point (0, 0, 0) of a field.
  [[nodiscard]] Real* origin(Array array) const { return data(array) + layout().index(0, 0, 0); }

  void write(Array array, const std::function<void(void*)>& fill) override;
  void read(Array array, const std::function<void(const void*)>& use) override;
  void wait() override { CUDA_CHECK(cudaDeviceSynchronize()); }
  void pack(std::span<const Parcel> parcels) override;
  void unpack(std::span<const Parcel> parcels) override;
  Mailbox open_mailbox() override;
  [[nodiscard]] bool packs_on_its_own_stream() const override { return true; }
  void as_graph(std::uint64_t steps, const std::function<void()>& passes) override {
    launcher_.as_graph({steps, slots()}, passes);
  }
  void drop_graphs() override { launcher_.drop_graphs(); }

  [[nodiscard]] Launcher& launcher() { return launcher_; }

 private:
  std::vector<miniapp::cuda::DeviceArray<Real>> arrays_;
  miniapp::cuda::DeviceArray<Real> outgoing_;
  miniapp::cuda::DeviceArray<Real> incoming_;
  bool is_staged_;  ///< through the next two, because MPI cannot reach the GPU's memory
  miniapp::cuda::PinnedArray<Real> outgoing_on_host_;
  miniapp::cuda::PinnedArray<Real> incoming_on_host_;
  miniapp::cuda::Stream halo_stream_{true};
  miniapp::cuda::Event event_;
  Launcher launcher_;
};

/// Launch shapes with a thread for each point of a box: x along k, y along j and z along i.
constexpr dim3 point_block{32, 8, 1};

inline dim3 point_grid(const Box& box) {
  return {miniapp::cuda::blocks_for(box.side(2), point_block.x),
          miniapp::cuda::blocks_for(box.side(1), point_block.y),
          static_cast<unsigned>(box.side(0))};
}

#ifdef __CUDACC__
/// This thread's point in such a launch. Returns whether it is in the box.
__device__ inline bool find_point(const Box& box, int& i, int& j, int& k) {
  i = box.low[0] + blockIdx.z;
  j = box.low[1] + blockIdx.y * blockDim.y + threadIdx.y;
  k = box.low[2] + blockIdx.x * blockDim.x + threadIdx.x;
  return j < box.high[1] && k < box.high[2];
}
#endif

}  // namespace stencil
