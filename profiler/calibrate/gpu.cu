#include <cuda_runtime.h>

#include <algorithm>
#include <memory>
#include <stdexcept>

#include "calibrate/devices.hpp"

namespace sonde::calibrate {
namespace {

constexpr int block = 256;
constexpr int chains = 8;
constexpr int rounds = 4096;

void check(cudaError_t result) {
  if (result != cudaSuccess)
    throw std::runtime_error(std::string("CUDA: ") + cudaGetErrorString(result));
}

template <class Real>
__global__ void multiply_and_add(Real factor, Real* out) {
  Real sums[chains];
  for (int chain = 0; chain < chains; ++chain) sums[chain] = static_cast<Real>(chain + threadIdx.x);
#pragma unroll 32
  for (int round = 0; round < rounds; ++round) {
    for (Real& sum : sums) sum = sum * factor + factor;
  }
  for (int chain = 1; chain < chains; ++chain) sums[0] += sums[chain];
  if (sums[0] < 0) *out = sums[0];
}

/// Values that differ, since a GPU may move equal ones more cheaply.
__global__ void fill(double2* data) {
  const std::size_t at = std::size_t{blockIdx.x} * block + threadIdx.x;
  data[at] = {sqrt(at + 2.0), sqrt(at + 3.0)};
}

__global__ void copy(double2* to, const double2* from) {
  const std::size_t at = std::size_t{blockIdx.x} * block + threadIdx.x;
  to[at] = from[at];
}

__global__ void read(double2* first, const double2* second) {
  const std::size_t at = std::size_t{blockIdx.x} * block + threadIdx.x;
  const double2 a = first[at];
  const double2 b = second[at];
  if (a.x + a.y + b.x + b.y < 0) first[at] = b;
}

using Memory = std::unique_ptr<void, cudaError_t (*)(void*)>;
using Event = std::unique_ptr<CUevent_st, cudaError_t (*)(cudaEvent_t)>;

Memory allocate(std::size_t bytes, bool on_host) {
  void* memory = nullptr;
  check(on_host ? cudaMallocHost(&memory, bytes) : cudaMalloc(&memory, bytes));
  return {memory, on_host ? cudaFreeHost : cudaFree};
}

Event new_event() {
  cudaEvent_t event = nullptr;
  check(cudaEventCreate(&event));
  return {event, cudaEventDestroy};
}

/// `amount` for each nanosecond.
template <class Work>
double best_rate(double amount, Work work) {
  const Event start = new_event();
  const Event stop = new_event();
  double best = 0;
  for (int tries = 0; tries < 20; ++tries) {
    work();  // keeps the GPU busy until the timed work has been launched
    check(cudaEventRecord(start.get()));
    work();
    check(cudaEventRecord(stop.get()));
    check(cudaEventSynchronize(stop.get()));
    check(cudaGetLastError());
    float ms = 0;
    check(cudaEventElapsedTime(&ms, start.get(), stop.get()));
    best = std::max(best, amount / (1e6 * ms));
  }
  return best;
}

model::Roof measure(int multiprocessors) {
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total));
  const auto blocks =
      static_cast<unsigned>(std::min(free / 4, std::size_t{1} << 31U) / (block * sizeof(double2)));
  const std::size_t bytes = std::size_t{blocks} * block * sizeof(double2);
  const Memory first = allocate(bytes, false);
  const Memory second = allocate(bytes, false);
  auto* const a = static_cast<double2*>(first.get());
  auto* const b = static_cast<double2*>(second.get());
  fill<<<blocks, block>>>(b);

  model::Roof roof;
  roof.memory = best_rate(2.0 * bytes, [&] { copy<<<blocks, block>>>(a, b); });
  roof.memory =
      std::max(roof.memory, best_rate(2.0 * bytes, [&] { read<<<blocks, block>>>(a, b); }));
  const int grid = 128 * multiprocessors;
  const double flops = 2.0 * chains * rounds * block * grid;
  roof.fp32 = best_rate(
      flops, [&] { multiply_and_add<<<grid, block>>>(0.5F, &reinterpret_cast<float&>(*a)); });
  roof.fp64 = best_rate(flops, [&] { multiply_and_add<<<grid, block>>>(0.5, &a->x); });

  const std::size_t sent = std::min(bytes, std::size_t{1} << 28U);
  const Memory host = allocate(sent, true);
  roof.to_host =
      best_rate(sent, [&] { check(cudaMemcpyAsync(host.get(), a, sent, cudaMemcpyDeviceToHost)); });
  roof.to_device =
      best_rate(sent, [&] { check(cudaMemcpyAsync(a, host.get(), sent, cudaMemcpyHostToDevice)); });
  return roof;
}

}  // namespace

extern "C" [[gnu::visibility("default")]] void sonde_measure_gpus(
    std::vector<model::Ceilings>& found) {
  int count = 0;
  if (cudaGetDeviceCount(&count) != cudaSuccess) return;
  for (int device = 0; device < count; ++device) {
    cudaDeviceProp properties{};
    check(cudaGetDeviceProperties(&properties, device));
    const std::string name = properties.name;
    if (std::ranges::count(found, name, &model::Ceilings::device) > 0) continue;
    check(cudaSetDevice(device));
    found.push_back({name, {measure(properties.multiProcessorCount)}});
  }
}

}  // namespace sonde::calibrate
