// What CUDA programs do to a profiler that lives inside them.
#include <cuda.h>
#include <cupti.h>
#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <thread>

#include "miniapps/common/cuda/runtime.hpp"
#include "miniapps/common/timing.hpp"
#include "tests/programs/managed.hpp"
#include "tests/programs/spin.cuh"

__global__ void nothing() {}

namespace {

using miniapp::cuda::DeviceArray;

void launch(int times, cudaStream_t stream = nullptr) {
  for (int i = 0; i < times; ++i) nothing<<<1, 1, 0, stream>>>();
  CUDA_CHECK(cudaGetLastError());
}

void launch_in(const char* region, int times) {
  SONDE_SCOPE(region);
  launch(times);
}

cudaStream_t new_stream() {
  cudaStream_t stream = nullptr;
  CUDA_CHECK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  return stream;
}

void warm_up() {
  miniapp::cuda::preload(spin);
  miniapp::cuda::preload(nothing);
}

void known_length() {
  warm_up();
  cudaEvent_t start = nullptr;
  cudaEvent_t end = nullptr;
  CUDA_CHECK(cudaEventCreate(&start));
  CUDA_CHECK(cudaEventCreate(&end));
  spin<<<1, 1>>>(20);  // so that the next launch is queued before its start event happens
  SONDE_SCOPE("timed");
  CUDA_CHECK(cudaEventRecord(start));
  spin<<<1, 1>>>(50);
  CUDA_CHECK(cudaEventRecord(end));
  CUDA_CHECK(cudaEventSynchronize(end));
  float milliseconds = 0;
  CUDA_CHECK(cudaEventElapsedTime(&milliseconds, start, end));
  std::printf("%f\n", milliseconds);
}

void copies() {
  SONDE_SCOPE("main");
  const DeviceArray<char> a(4'000'000);
  const DeviceArray<char> b(4'000'000);
  std::vector<char> pageable(4'000'000);
  void* pinned = nullptr;
  CUDA_CHECK(cudaMallocHost(&pinned, 4'000'000));
  CUDA_CHECK(cudaMemset(a.data(), 1, 4'000'000));
  CUDA_CHECK(cudaMemcpy(a.data(), pageable.data(), 3'000'000, cudaMemcpyHostToDevice));
  CUDA_CHECK(cudaMemcpy(b.data(), a.data(), 2'000'000, cudaMemcpyDeviceToDevice));
  CUDA_CHECK(cudaMemcpy(b.data(), a.data(), 0, cudaMemcpyDeviceToDevice));
  CUDA_CHECK(cudaMemcpyAsync(pinned, b.data(), 1'000'000, cudaMemcpyDeviceToHost));
}

void exit_unsynchronised() {
  SONDE_SCOPE("main");
  warm_up();
  spin<<<1, 1>>>(100);
  launch(7);
  std::exit(3);
}

void device_reset() {
  warm_up();
  spin<<<1, 1>>>(50);
  launch_in("before", 3);
  CUDA_CHECK(cudaDeviceReset());
  launch_in("after", 4);
  CUDA_CHECK(cudaDeviceReset());
}

void start_and_stop() {
  warm_up();  // the context is older than the profiler
  sonde::ConfigManager manager = manager_from_argument();
  launch_in("work", 100);
  for (int span = 0; span < 2; ++span) {
    manager.start();
    spin<<<1, 1>>>(300);
    launch_in("work", 2);
    manager.stop();
    std::puts(cudaStreamQuery(nullptr) == cudaErrorNotReady ? "still running" : "synchronised");
    launch_in("work", 100);
  }
  manager.flush();
}

void graph() {
  sonde::ConfigManager bystander = manager_from_argument();
  bystander.start();
  cudaStream_t stream = new_stream();
  const DeviceArray<char> memory(2000);
  cudaGraph_t captured = nullptr;
  cudaGraphExec_t executable = nullptr;
  {
    SONDE_SCOPE("A");
    CUDA_CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    launch(3, stream);
    bystander.flush();  // must not break the capture
    CUDA_CHECK(cudaMemsetAsync(memory.data(), 0, 1000, stream));
    CUDA_CHECK(cudaMemcpyAsync(memory.data() + 1000, memory.data(), 1000, cudaMemcpyDeviceToDevice,
                               stream));
    CUDA_CHECK(cudaStreamEndCapture(stream, &captured));
    CUDA_CHECK(cudaGraphInstantiate(&executable, captured, 0));
  }
  SONDE_SCOPE("B");
  for (int replay = 0; replay < 10; ++replay) CUDA_CHECK(cudaGraphLaunch(executable, stream));
}

void overlap() {
  warm_up();
  cudaStream_t first = new_stream();
  cudaStream_t second = new_stream();
  SONDE_SCOPE("outer");
  SONDE_SCOPE("middle");
  SONDE_SCOPE("inner");
  spin<<<1, 1, 0, first>>>(100);
  spin<<<1, 1, 0, second>>>(100);
}

void host_threads() {
  SONDE_SCOPE("outer");
  std::vector<std::jthread> threads;
  for (int index = 1; index <= 4; ++index) {
    threads.emplace_back([index] {
      SONDE_SCOPE("thread " + std::to_string(index));
      launch(1000 * index, new_stream());
    });
  }
}

void driver_api() {
  SONDE_SCOPE("main");
  warm_up();
  cudaFunction_t function = nullptr;
  CUDA_CHECK(cudaGetFuncBySymbol(&function, reinterpret_cast<const void*>(nothing)));
  const auto launch_kernel = reinterpret_cast<decltype(&cuLaunchKernel)>(
      ::dlsym(::dlopen("libcuda.so.1", RTLD_LAZY), "cuLaunchKernel"));
  for (int i = 0; i < 5; ++i)
    launch_kernel(function, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, nullptr);
}

void many_launches() {
  for (int round = 0; round < 1000; ++round) {
    launch_in("even", 700);
    launch_in("odd", 300);
  }
}

void forking() {
  launch_in("work", 3);
  if (::fork() == 0) std::exit(0);
  ::wait(nullptr);
  launch_in("work", 2);
}

void rival_client() {
  CUpti_SubscriberHandle rival = nullptr;
  cuptiSubscribe(
      &rival, [](void*, CUpti_CallbackDomain, CUpti_CallbackId, const void*) {}, nullptr);
  sonde::ConfigManager manager = manager_from_argument();
  manager.start();
  launch_in("work", 3);
}

void no_device() {
  SONDE_SCOPE("main");
  std::puts(cudaGetErrorName(cudaFree(nullptr)));
}

void timing_with_a_queue() {
  warm_up();
  spin<<<1, 1>>>(500);
  const auto wait = [] { CUDA_CHECK(cudaDeviceSynchronize()); };
  std::printf("%f\n", miniapp::time_runs(std::nullopt, wait, [&] {
                        launch(1);
                        wait();
                      }).median);
}

}  // namespace

int main(int argc, char** argv) {
  return play({{"known_length", known_length},
               {"copies", copies},
               {"exit_unsynchronised", exit_unsynchronised},
               {"device_reset", device_reset},
               {"start_and_stop", start_and_stop},
               {"graph", graph},
               {"overlap", overlap},
               {"host_threads", host_threads},
               {"driver_api", driver_api},
               {"many_launches", many_launches},
               {"forking", forking},
               {"rival_client", rival_client},
               {"no_device", no_device},
               {"timing_with_a_queue", timing_with_a_queue}},
              argc, argv);
}
