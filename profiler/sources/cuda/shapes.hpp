// The shape of a launch: its grid, what it takes of a multiprocessor, and its occupancy.
#pragma once

#include <cuda_occupancy.h>
#include <cupti.h>

#include <mutex>
#include <unordered_map>

#include "sources/cuda/cubin.hpp"
#include "sources/cuda/driver.hpp"
#include "sources/gpu/record.hpp"

namespace sonde::cuda {

/// The driver must have started. A property that it does not tell is 0.
inline cudaOccDeviceProp properties_of(CUdevice device) {
  const auto get = [&](CUdevice_attribute attribute) { return attribute_of(device, attribute); };
  cudaOccDeviceProp all;
  all.computeMajor = get(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
  all.computeMinor = get(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
  all.maxThreadsPerBlock = get(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
  all.maxThreadsPerMultiprocessor = get(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR);
  all.regsPerBlock = get(CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK);
  all.regsPerMultiprocessor = get(CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR);
  all.warpSize = get(CU_DEVICE_ATTRIBUTE_WARP_SIZE);
  all.sharedMemPerBlock = get(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK);
  all.sharedMemPerMultiprocessor = get(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR);
  all.numSms = get(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
  all.sharedMemPerBlockOptin = get(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
  all.reservedSharedMemPerBlock = get(CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK);
  return all;
}

/// Leaves the occupancy unknown for a GPU that is newer than the toolkit.
inline void add_occupancy(const CUpti_ActivityKernel9& kernel, unsigned barriers,
                          const cudaOccDeviceProp& device, gpu::Shape& shape) {
  namespace launch = model::launch;
  cudaOccFuncAttributes function;
  function.maxThreadsPerBlock = device.maxThreadsPerBlock;
  function.numRegs = kernel.registersPerThread;
  function.sharedSizeBytes = kernel.staticSharedMemory;
  function.shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN;  // the kernel has run, so it was allowed
  function.maxDynamicSharedSizeBytes = kernel.dynamicSharedMemory;
  function.numBlockBarriers = static_cast<int>(barriers);
  cudaOccDeviceState state;
  state.cacheConfig = static_cast<cudaOccCacheConfig>(kernel.cacheConfig.config.requested & 3U);
  if (kernel.isSharedMemoryCarveoutRequested != 0 && kernel.sharedMemoryCarveoutRequested <= 100)
    state.carveoutConfig = kernel.sharedMemoryCarveoutRequested;
  const int threads = kernel.blockX * kernel.blockY * kernel.blockZ;
  cudaOccResult result{};
  if (cudaOccMaxActiveBlocksPerMultiprocessor(&result, &device, &function, &state, threads,
                                              kernel.dynamicSharedMemory) != CUDA_OCC_SUCCESS ||
      result.activeBlocksPerMultiprocessor == 0)
    return;

  const int blocks = result.activeBlocksPerMultiprocessor;
  const int warps = blocks * ((threads + device.warpSize - 1) / device.warpSize);
  shape.figures[launch::blocks_per_sm] = blocks;
  shape.figures[launch::occupancy] =
      100.0 * warps * device.warpSize / device.maxThreadsPerMultiprocessor;
  const auto note = [&](launch::Limit limit, int its_blocks) {
    shape.limits[static_cast<std::size_t>(limit)] = its_blocks == blocks;
  };
  // No change to a kernel's resources lifts the limits on warps and blocks, so those come first.
  note(launch::Limit::warps, result.blockLimitWarps);
  if (shape.limits.none()) note(launch::Limit::blocks, result.blockLimitBlocks);
  if (shape.limits.any()) return;
  note(launch::Limit::registers, result.blockLimitRegs);
  note(launch::Limit::shared_memory, result.blockLimitSharedMem);
  note(launch::Limit::barriers, result.blockLimitBarriers);
}

/// Any thread may call each function.
class Shapes {
 public:
  void describe(unsigned device, const cudaOccDeviceProp& properties) {
    const std::scoped_lock lock(mutex_);
    devices_[device] = properties;
  }

  void loaded(const Cubin& cubin) {
    const std::scoped_lock lock(mutex_);
    for (const auto& [kernel, needs] : cubin.needs) needs_[hash_(kernel)] = needs;
  }

  gpu::Shape of(const CUpti_ActivityKernel9& kernel, std::string_view name) {
    namespace launch = model::launch;
    gpu::Shape shape;
    std::ranges::copy(std::array{kernel.gridX, kernel.gridY, kernel.gridZ, kernel.blockX,
                                 kernel.blockY, kernel.blockZ},
                      &shape.figures[launch::grid_x]);
    shape.figures[launch::registers] = kernel.registersPerThread;
    shape.figures[launch::static_shared] = kernel.staticSharedMemory;
    shape.figures[launch::dynamic_shared] = kernel.dynamicSharedMemory;
    const std::scoped_lock lock(mutex_);
    // CUPTI's records leave out a thread's stack, and only the module tells of it.
    const auto known = needs_.find(hash_(name));
    const KernelNeeds needs = known != needs_.end() ? known->second : KernelNeeds{};
    if (known != needs_.end() || kernel.localMemoryPerThread > 0)
      shape.figures[launch::local] = std::max(needs.stack_bytes, kernel.localMemoryPerThread);
    if (const auto device = devices_.find(kernel.deviceId); device != devices_.end())
      add_occupancy(kernel, needs.barriers, device->second, shape);
    return shape;
  }

 private:
  std::hash<std::string_view> hash_;
  std::mutex mutex_;  ///< guards the members below between the threads that call CUDA and decode
  std::map<unsigned, cudaOccDeviceProp> devices_;
  /// By the hash of the name, since a library has thousands of kernels with long names.
  std::unordered_map<std::size_t, KernelNeeds> needs_;
};

}  // namespace sonde::cuda
