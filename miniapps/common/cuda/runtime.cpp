#include "miniapps/common/cuda/runtime.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "miniapps/common/errors.hpp"
#include "miniapps/common/memory.hpp"
#include "miniapps/common/world.hpp"

namespace miniapp {

Device find_gpu(const CommonOptions& options) {
  int count = 0;
  if (const cudaError_t result = cudaGetDeviceCount(&count); result != cudaSuccess || count == 0) {
    int driver = 0;
    cudaDriverGetVersion(&driver);
    throw MissingResource(fmt::format("no GPU was found ({})", driver == 0
                                                                   ? "there is no NVIDIA driver"
                                                                   : cudaGetErrorString(result)));
  }
  const int number = static_cast<int>(options.device.value_or(world::node().rank % count));
  if (number >= count) {
    throw MissingResource(
        fmt::format("there is no GPU {}; --device takes 0 to {}", number, count - 1));
  }
  cudaDeviceProp properties{};
  CUDA_CHECK(cudaGetDeviceProperties(&properties, number));
  return {"cuda", properties.name, number, properties.totalGlobalMem};
}

namespace cuda {

void check(cudaError_t result, const char* expression, const char* file, int line) {
  if (result == cudaSuccess) return;
  throw MissingResource(fmt::format("{} failed at {}:{}: {}", expression,
                                    std::filesystem::path(file).filename().string(), line,
                                    cudaGetErrorString(result)));
}

void use(const Device& device) {
  if (device.gpu != 0) CUDA_CHECK(cudaSetDevice(device.gpu));  // 0 is current from the start
}

void* allocate(std::size_t bytes) {
  void* memory = nullptr;
  const cudaError_t result = cudaMalloc(&memory, bytes);
  std::size_t free = 0;
  std::size_t total = 0;
  if (result == cudaErrorMemoryAllocation && cudaMemGetInfo(&free, &total) == cudaSuccess) {
    require_bytes("GPU", bytes, free,
                  "That is for the next array; is another process using the GPU?");
  }
  check(result, "cudaMalloc", __FILE__, __LINE__);
  return memory;
}

Stream::Stream(bool is_urgent) {
  int highest = 0;
  CUDA_CHECK(cudaDeviceGetStreamPriorityRange(nullptr, &highest));
  cudaStream_t stream = nullptr;
  CUDA_CHECK(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, is_urgent ? highest : 0));
  stream_.reset(stream);
}

Event::Event(unsigned flags) {
  cudaEvent_t event = nullptr;
  CUDA_CHECK(cudaEventCreateWithFlags(&event, flags));
  event_.reset(event);
}

std::uint64_t free_bytes() {
  std::size_t free = 0;
  std::size_t total = 0;
  CUDA_CHECK(cudaMemGetInfo(&free, &total));
  return free;
}

int attribute(cudaDeviceAttr which) {
  int device = 0;
  int value = 0;
  CUDA_CHECK(cudaGetDevice(&device));
  CUDA_CHECK(cudaDeviceGetAttribute(&value, which, device));
  return value;
}

}  // namespace cuda
}  // namespace miniapp
