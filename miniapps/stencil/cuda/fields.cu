#include "miniapps/common/host_array.hpp"
#include "miniapps/common/world.hpp"
#include "miniapps/stencil/cuda/fields.hpp"

namespace stencil {
namespace {

constexpr unsigned block = 256;

// Faces are thin along any one axis, so threads are not laid out by axis.
template <class Real>
__global__ void pack_halo(const Real* field, Layout layout, Box box, Real* buffer) {
  const unsigned n = blockIdx.x * block + threadIdx.x;
  if (n < box.points()) buffer[n] = field[layout.offset(box.point(n))];
}

template <class Real>
__global__ void unpack_halo(Real* field, Layout layout, Box box, const Real* buffer) {
  const unsigned n = blockIdx.x * block + threadIdx.x;
  if (n < box.points()) field[layout.offset(box.point(n))] = buffer[n];
}

template <class Real>
void copy_parcels(Real* to, const Real* from, std::span<const Parcel> parcels,
                  cudaStream_t stream) {
  if (parcels.empty()) return;
  const std::size_t first = parcels.front().offset;
  const std::size_t count = parcels.back().offset + parcels.back().box.points() - first;
  CUDA_CHECK(
      cudaMemcpyAsync(to + first, from + first, count * sizeof(Real), cudaMemcpyDefault, stream));
}

}  // namespace

template <class Real>
CudaFields<Real>::CudaFields(const FieldPlan& plan)
    : Fields(plan),
      outgoing_(plan.buffer_size),
      incoming_(plan.buffer_size),
      is_staged_(!miniapp::world::is_cuda_aware()),
      outgoing_on_host_(is_staged_ ? plan.buffer_size : 0),
      incoming_on_host_(is_staged_ ? plan.buffer_size : 0) {
  for (const std::size_t size : plan.sizes) {
    arrays_.emplace_back(plan.lead(current) + size).set_to_zero();
  }
  miniapp::cuda::preload(pack_halo<Real>);
  miniapp::cuda::preload(unpack_halo<Real>);
}

template <class Real>
void CudaFields<Real>::write(Array array, const std::function<void(void*)>& fill) {
  const miniapp::HostArray<Real> host(plan().sizes[array]);
  clear(host.data(), host.span().size_bytes());
  fill(host.data());
  CUDA_CHECK(cudaMemcpy(data(array), host.data(), host.span().size_bytes(), cudaMemcpyDefault));
}

template <class Real>
void CudaFields<Real>::read(Array array, const std::function<void(const void*)>& use) {
  const miniapp::HostArray<Real> host(plan().sizes[array]);
  CUDA_CHECK(cudaMemcpy(host.data(), data(array), host.span().size_bytes(), cudaMemcpyDefault));
  use(host.data());
}

template <class Real>
void CudaFields<Real>::pack(std::span<const Parcel> parcels) {
  event_.order(nullptr, halo_stream_);
  for (const Parcel& parcel : parcels) {
    pack_halo<<<miniapp::cuda::blocks_for(parcel.box.points(), block), block, 0, halo_stream_>>>(
        origin(current), layout(), parcel.box, outgoing_.data() + parcel.offset);
    CUDA_CHECK(cudaGetLastError());
  }
  if (is_staged_) copy_parcels(outgoing_on_host_.data(), outgoing_.data(), parcels, halo_stream_);
}

template <class Real>
Mailbox CudaFields<Real>::open_mailbox() {
  halo_stream_.wait();
  if (is_staged_) return {outgoing_on_host_.data(), incoming_on_host_.data()};
  return {outgoing_.data(), incoming_.data()};
}

template <class Real>
void CudaFields<Real>::unpack(std::span<const Parcel> parcels) {
  if (is_staged_) copy_parcels(incoming_.data(), incoming_on_host_.data(), parcels, halo_stream_);
  for (const Parcel& parcel : parcels) {
    unpack_halo<<<miniapp::cuda::blocks_for(parcel.box.points(), block), block, 0, halo_stream_>>>(
        origin(current), layout(), parcel.box, incoming_.data() + parcel.offset);
    CUDA_CHECK(cudaGetLastError());
  }
  event_.order(halo_stream_, nullptr);
}

template class CudaFields<float>;
template class CudaFields<double>;

}  // namespace stencil
