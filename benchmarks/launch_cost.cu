// launch_cost bare|cupti|sonde LAUNCHES
// Launches empty kernels, and prints as JSON the time of a launch, the time of the flush and the
// peak memory. `cupti` is the floor for any profiler: the same records, and callbacks that do
// nothing.
#include <cupti.h>
#include <sys/resource.h>

#include <chrono>
#include <cstdio>
#include <sonde/sonde.hpp>
#include <stdexcept>

#include "miniapps/common/cuda/runtime.hpp"

__global__ void empty_kernel() {}

namespace {

void require(bool holds, const std::string& what) {
  if (!holds) throw std::runtime_error(what);
}

void start_bare_cupti() {
  const auto give = [](std::uint8_t** buffer, std::size_t* size, std::size_t* max_records) {
    *size = std::size_t{1} << 20U;
    *buffer = static_cast<std::uint8_t*>(std::malloc(*size));
    *max_records = 0;
  };
  const auto take = [](CUcontext, std::uint32_t, std::uint8_t* buffer, std::size_t, std::size_t) {
    std::free(buffer);
  };
  const auto ignore = [](void*, CUpti_CallbackDomain, CUpti_CallbackId, const void*) {};
  CUpti_SubscriberHandle subscriber = nullptr;
  require(cuptiSubscribe(&subscriber, ignore, nullptr) == CUPTI_SUCCESS &&
              cuptiEnableDomain(1, subscriber, CUPTI_CB_DOMAIN_RUNTIME_API) == CUPTI_SUCCESS &&
              cuptiActivityRegisterCallbacks(give, take) == CUPTI_SUCCESS &&
              cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) == CUPTI_SUCCESS,
          "CUPTI did not start");
}

template <class Work>
double seconds_of(Work work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

void launch(long launches) {
  SONDE_SCOPE("launches");
  for (long i = 0; i < launches; ++i) empty_kernel<<<1, 1>>>();
  CUDA_CHECK(cudaDeviceSynchronize());
}

}  // namespace

int main(int argc, char** argv) {
  require(argc == 3, "usage: launch_cost bare|cupti|sonde LAUNCHES");
  const std::string mode = argv[1];
  const long launches = std::stol(argv[2]);
  sonde::ConfigManager manager;
  if (mode == "cupti") start_bare_cupti();
  if (mode == "sonde") {
    const sonde_status status = manager.add("cuda-activity-report,region.count");
    require(status == SONDE_OK, manager.message());
  }
  manager.start();
  launch(1);
  const double launch_seconds = seconds_of([&] { launch(launches); });
  const double flush_seconds = seconds_of([&] { manager.flush(); });
  rusage usage{};
  ::getrusage(RUSAGE_SELF, &usage);
  std::printf("{\"launch_us\": %.4f, \"flush_s\": %.4f, \"peak_mb\": %.1f}\n",
              1e6 * launch_seconds / launches, flush_seconds, usage.ru_maxrss * 1024 / 1e6);
}
