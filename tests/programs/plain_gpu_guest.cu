// A CUDA program that knows nothing of Sonde, with a static runtime, for `sonde run`.
#include <cuda.h>
#include <dlfcn.h>
#include <nvtx3/nvToolsExt.h>

#include "tests/programs/scenarios.hpp"

namespace {

__global__ void spin(long long cycles) {
  for (const long long start = clock64(); clock64() - start < cycles;) continue;
}

/// Needs no GPU.
void ranges() {
  const nvtxDomainHandle_t domain = nvtxDomainCreateA("library");
  nvtxEventAttributes_t event{};
  event.messageType = NVTX_MESSAGE_TYPE_REGISTERED;
  event.message.registered = nvtxDomainRegisterStringA(domain, "registered");
  nvtxRangePushA("outer");
  nvtxRangePushW(L"wide \u00e9\u4e16\U0001F600");
  nvtxDomainRangePushEx(domain, &event);
  nvtxRangePop();
  nvtxDomainRangePop(domain);
  nvtxRangePushA("after");
  for (int pop = 0; pop < 3; ++pop) nvtxRangePop();
}

void streams() {
  nvtxRangePushA("work");
  void* device = nullptr;
  std::vector<char> host(3'000'000);
  cudaMalloc(&device, host.size());
  cudaMemcpy(device, host.data(), host.size(), cudaMemcpyHostToDevice);
  for (int index = 0; index < 2; ++index) {
    cudaStream_t stream = nullptr;
    cudaStreamCreate(&stream);
    for (int launch = 0; launch < 5; ++launch) spin<<<1, 1, 0, stream>>>(1'000'000);
  }
  cudaDeviceSynchronize();
  nvtxRangePop();
}

void memory() {
  void* kept = nullptr;
  void* other = nullptr;
  cudaMalloc(&kept, 10'000'000);
  nvtxRangePushA("large");
  cudaMalloc(&other, 300'000'000);
  cudaFree(other);
  nvtxRangePop();
  nvtxRangePushA("pooled");
  cudaMallocAsync(&other, 40'000'000, nullptr);
  cudaFreeAsync(other, nullptr);
  nvtxRangePop();
  nvtxRangePushA("none");
  nvtxRangePop();
  cudaDeviceReset();
  nvtxRangePushA("reset");
  nvtxRangePop();
}

template <class... Arguments>
void drive(const char* name, Arguments... values) {
  void* function = ::dlsym(::dlopen("libcuda.so.1", RTLD_NOW), name);
  if (reinterpret_cast<CUresult (*)(Arguments...)>(function)(values...) != CUDA_SUCCESS)
    throw std::runtime_error(name);
}

void driver_alone() {
  CUcontext context = nullptr;
  CUmodule module = nullptr;
  CUfunction function = nullptr;
  CUdeviceptr device = 0;
  const std::vector<char> host(2'000'000);
  drive("cuInit", 0);
  drive("cuDevicePrimaryCtxRetain", &context, 0);
  drive("cuCtxSetCurrent", context);
  drive("cuModuleLoadData", &module,
        ".version 7.0\n.target sm_75\n.address_size 64\n.entry empty() { ret; }\n");
  drive("cuModuleGetFunction", &function, module, "empty");
  drive("cuMemAlloc_v2", &device, host.size());
  drive("cuMemcpyHtoD_v2", device, host.data(), host.size());
  for (int launch = 0; launch < 7; ++launch) {
    drive("cuLaunchKernel", function, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, nullptr);
  }
  drive("cuCtxSynchronize");
}

}  // namespace

int main(int argc, char** argv) {
  return play({{"ranges", ranges},
               {"streams", streams},
               {"memory", memory},
               {"driver_alone", driver_alone}},
              argc, argv);
}
