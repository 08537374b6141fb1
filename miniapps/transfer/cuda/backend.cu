#include "miniapps/transfer/backend.hpp"
#include "miniapps/transfer/cuda/ring.hpp"

namespace transfer {
namespace {

using miniapp::cuda::blocks_for;

constexpr unsigned block = 256;

__global__ void fill(float* data, std::size_t size, bool with_pattern) {
  const std::size_t n = std::size_t{blockIdx.x} * block + threadIdx.x;
  if (n < size) data[n] = with_pattern ? pattern(n) : poison;
}

__global__ void compare(const float* data, std::size_t size, unsigned long long* wrong) {
  const std::size_t n = std::size_t{blockIdx.x} * block + threadIdx.x;
  if (n < size && data[n] != pattern(n)) atomicAdd(wrong, 1);
}

__global__ void fill_bits(std::uint32_t* words, std::size_t size, Bits bits) {
  const std::size_t n = std::size_t{blockIdx.x} * block + threadIdx.x;
  if (n < size) words[n] = bits.at(n);
}

__global__ void compare_bits(const std::uint32_t* words, std::size_t size, Bits bits,
                             unsigned long long* wrong) {
  const std::size_t n = std::size_t{blockIdx.x} * block + threadIdx.x;
  if (n < size && words[n] != bits.at(n)) atomicAdd(wrong, 1);
}

/// An Array that keeps its owner alive.
template <class Owner>
Array owned(Memory memory, std::size_t size) {
  const auto owner = std::make_shared<Owner>(size);
  return {memory, {owner, owner->data()}, size};
}

class CudaBackend final : public Backend {
 public:
  CudaBackend(const miniapp::Device& device, std::size_t ring_bytes)
      : device_(device), ring_bytes_(ring_bytes) {
    miniapp::cuda::preload(fill);
  }

  [[nodiscard]] std::string name_of(Call call) const override {
    return std::array{"cudaMemcpy", "cudaMemcpyAsync", "threads and pinned ring"}.at(
        static_cast<std::size_t>(call));
  }

  Array allocate(Memory memory, std::size_t size) override {
    return memory == Memory::pinned ? owned<miniapp::cuda::PinnedArray<float>>(memory, size)
                                    : owned<miniapp::cuda::DeviceArray<float>>(memory, size);
  }

  void prepare(Call call) override {
    if (call == Call::ring && !ring_) ring_.emplace(device_, ring_bytes_);
  }

  void copy(const Array& to, const Array& from, Call call, int stream) override {
    float* target = to.data.get();
    const float* source = from.data.get();
    if (call == Call::blocking) {
      CUDA_CHECK(cudaMemcpy(target, source, from.bytes(), cudaMemcpyDefault));
    } else if (call == Call::asynchronous) {
      CUDA_CHECK(
          cudaMemcpyAsync(target, source, from.bytes(), cudaMemcpyDefault, streams_[stream]));
    } else if (to.memory == Memory::device) {
      ring_->to_device(target, source, from.bytes());
    } else {
      ring_->to_host(target, source, from.bytes());
    }
  }

  void wait() override { CUDA_CHECK(cudaDeviceSynchronize()); }
  void fill_with_pattern(const Array& array) override { launch_fill(array, true); }
  void fill_with_poison(const Array& array) override { launch_fill(array, false); }

  std::uint64_t count_wrong(const Array& array) override {
    wrong_.set_to_zero();
    compare<<<blocks_for(array.size, block), block>>>(array.data.get(), array.size, wrong_.data());
    CUDA_CHECK(cudaGetLastError());
    return wrong_.to_host().front();
  }

  void fill_with_bits(const Array& array, Bits bits) override {
    fill_bits<<<blocks_for(array.size, block), block>>>(array.words(), array.size, bits);
    CUDA_CHECK(cudaGetLastError());
    wait();
  }

  std::uint64_t count_wrong_bits(const Array& array, Bits bits) override {
    wrong_.set_to_zero();
    compare_bits<<<blocks_for(array.size, block), block>>>(array.words(), array.size, bits,
                                                           wrong_.data());
    CUDA_CHECK(cudaGetLastError());
    return wrong_.to_host().front();
  }

  std::uint64_t free_bytes() override { return miniapp::cuda::free_bytes(); }

  void make_current() override { CUDA_CHECK(cudaSetDevice(device_.gpu)); }

  bool reach(int gpu) override {
    int can = 0;
    CUDA_CHECK(cudaDeviceCanAccessPeer(&can, device_.gpu, gpu));
    if (can == 0) return false;
    const cudaError_t result = cudaDeviceEnablePeerAccess(gpu, 0);
    cudaGetLastError();  // forgets a refusal, as for more peers than the GPU takes
    return result == cudaSuccess;
  }

 private:
  void launch_fill(const Array& array, bool with_pattern) {
    fill<<<blocks_for(array.size, block), block>>>(array.data.get(), array.size, with_pattern);
    CUDA_CHECK(cudaGetLastError());
    wait();
  }

  miniapp::Device device_;
  std::size_t ring_bytes_;
  std::array<miniapp::cuda::Stream, 2> streams_;
  miniapp::cuda::DeviceArray<unsigned long long> wrong_{1};
  std::optional<Ring> ring_;
};

}  // namespace

std::unique_ptr<Backend> make_cuda_backend(const miniapp::Device& device, std::size_t ring_bytes) {
  CUDA_CHECK(cudaSetDevice(device.gpu));  // creates the context
  return std::make_unique<CudaBackend>(device, ring_bytes);
}

}  // namespace transfer
