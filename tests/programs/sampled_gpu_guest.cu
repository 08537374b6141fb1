// Programs that a change of the GPU's samplers could hang or alter. Each runs long enough for both
// samplers to get a turn, and prints `ok` if its results are right.
#include <cupti_pcsampling.h>
#include <cupti_result.h>
#include <dlfcn.h>

#include <array>
#include <atomic>
#include <chrono>
#include <cstdio>
#include <map>
#include <string>
#include <thread>
#include <vector>

namespace {

constexpr unsigned count = 1U << 25U;
constexpr int rounds = 1'500;

__global__ void increment(unsigned* data) {
  const unsigned at = blockIdx.x * blockDim.x + threadIdx.x;
  data[at] += 1;  // the hot line
}

/// Gives up after about ten seconds.
__global__ void await_flag(volatile int* flag) {
  const long long start = clock64();
  while (*flag == 0 && clock64() - start < 20'000'000'000LL) continue;
  flag[1] = flag[0];
}

__global__ void raise_flag(volatile int* flag) { *flag = 1; }

__global__ void idle_for(long long cycles) {
  for (const long long start = clock64(); clock64() - start < cycles;) continue;
}

/// An array, and a stream that counts in it.
struct Counter {
  Counter() {
    cudaMalloc(&data, count * sizeof(unsigned));
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    cudaMemsetAsync(data, 0, count * sizeof(unsigned), stream);
  }
  void add(int times) const {
    for (int done = 0; done < times; ++done) increment<<<count / 256, 256, 0, stream>>>(data);
  }
  [[nodiscard]] bool is_at(unsigned expected) const {
    unsigned last = 0;
    cudaMemcpyAsync(&last, data + count - 1, sizeof last, cudaMemcpyDeviceToHost, stream);
    return cudaStreamSynchronize(stream) == cudaSuccess && last == expected;
  }

  unsigned* data = nullptr;
  cudaStream_t stream = nullptr;
};

bool plain() {
  const Counter counter;
  counter.add(2 * rounds);
  return counter.is_at(2 * rounds);
}

/// The GPU is never idle until the host has made its last launch.
bool persistent_kernel() {
  const Counter counter;
  const Counter beside;
  int* flag = reinterpret_cast<int*>(beside.data);
  cudaFuncAttributes loaded{};  // loading a kernel would wait for the GPU
  cudaFuncGetAttributes(&loaded, increment);
  cudaFuncGetAttributes(&loaded, raise_flag);
  cudaDeviceSynchronize();
  await_flag<<<1, 1, 0, beside.stream>>>(flag);
  counter.add(rounds);
  raise_flag<<<1, 1, 0, counter.stream>>>(flag);
  cudaDeviceSynchronize();
  int seen = 0;
  cudaMemcpy(&seen, flag + 1, sizeof seen, cudaMemcpyDeviceToHost);
  return seen == 1 && counter.is_at(rounds);
}

/// One thread captures and replays graphs while others launch.
bool threads_and_graphs() {
  std::atomic<bool> is_right{true};
  const std::vector<Counter> counters(3);
  std::vector<std::thread> threads;
  for (const Counter* counter : {&counters[1], &counters[2]}) {
    threads.emplace_back([&, counter] {
      for (int done = 10; done <= rounds; done += 10) {
        counter->add(10);
        if (!counter->is_at(done)) is_right = false;
        std::this_thread::sleep_for(std::chrono::milliseconds(2));
      }
    });
  }
  for (int done = 10; done <= rounds; done += 10) {
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t replay = nullptr;
    cudaStreamBeginCapture(counters[0].stream, cudaStreamCaptureModeThreadLocal);
    counters[0].add(10);
    cudaStreamEndCapture(counters[0].stream, &graph);
    cudaGraphInstantiate(&replay, graph, 0);
    cudaGraphLaunch(replay, counters[0].stream);
    if (!counters[0].is_at(done)) is_right = false;
  }
  for (std::thread& thread : threads) thread.join();
  return is_right;
}

/// Every kernel is in a graph, and the strictest kind of capture goes on between the replays.
bool graphs() {
  const Counter counter;
  for (int round = 0; round < 30; ++round) {
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t replay = nullptr;
    cudaStreamBeginCapture(counter.stream, cudaStreamCaptureModeGlobal);
    counter.add(20);
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
    if (cudaStreamEndCapture(counter.stream, &graph) != cudaSuccess) return false;
    cudaGraphInstantiate(&replay, graph, 0);
    for (int again = 0; again < 5; ++again) cudaGraphLaunch(replay, counter.stream);
  }
  return counter.is_at(3'000);
}

/// Pairs of kernels that each leave room for the other.
bool two_streams() {
  const std::vector<Counter> counters(2);
  for (int round = 0; round < 200; ++round) {
    for (const Counter& counter : counters) idle_for<<<32, 32, 0, counter.stream>>>(2'000'000);
  }
  return cudaDeviceSynchronize() == cudaSuccess;
}

bool reset() { return plain() && cudaDeviceReset() == cudaSuccess && plain(); }

/// The process ends in the counters' turn, with work still queued.
bool early_exit() {
  const Counter counter;
  counter.add(900);
  return true;
}

CUcontext current_context() {
  CUcontext context = nullptr;
  void* const current = ::dlsym(::dlopen("libcuda.so.1", RTLD_LAZY), "cuCtxGetCurrent");
  reinterpret_cast<decltype(&cuCtxGetCurrent)>(current)(&context);
  return context;
}

bool enable_sampling() {
  CUpti_PCSamplingEnableParams enable{CUpti_PCSamplingEnableParamsSize, nullptr, current_context()};
  return cuptiPCSamplingEnable(&enable) == CUPTI_SUCCESS;
}

/// The program samples its own kernels, after Sonde has begun to.
bool own_sampling() {
  if (!plain() || !enable_sampling()) return false;
  CUpti_PCSamplingDisableParams disable{CUpti_PCSamplingDisableParamsSize, nullptr,
                                        current_context()};
  return cuptiPCSamplingDisable(&disable) == CUPTI_SUCCESS && plain();
}

/// Keeps the counters from other processes, as a monitor does.
bool hold_counters() {
  const Counter counter;
  if (!enable_sampling()) return false;
  CUpti_PCSamplingData nothing{};
  nothing.size = sizeof nothing;
  std::array<CUpti_PCSamplingConfigurationInfo, 2> settings{};
  settings[0].attributeType = CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_COLLECTION_MODE;
  settings[0].attributeData.collectionModeData = {CUPTI_PC_SAMPLING_COLLECTION_MODE_CONTINUOUS};
  settings[1].attributeType = CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_SAMPLING_DATA_BUFFER;
  settings[1].attributeData.samplingDataBufferData = {&nothing};
  CUpti_PCSamplingConfigurationInfoParams all{CUpti_PCSamplingConfigurationInfoParamsSize, nullptr,
                                              current_context(), settings.size(), settings.data()};
  if (cuptiPCSamplingSetConfigurationAttribute(&all) != CUPTI_SUCCESS) return false;
  counter.add(1);
  std::this_thread::sleep_for(std::chrono::seconds(10));
  return true;
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, bool (*)()> cases{
      {"plain", plain},     {"persistent", persistent_kernel}, {"threads", threads_and_graphs},
      {"graphs", graphs},   {"streams", two_streams},          {"reset", reset},
      {"exit", early_exit}, {"client", own_sampling},          {"hold", hold_counters}};
  if (argc != 2) return 2;
  std::puts(cases.at(argv[1])() ? "ok" : "wrong");
}
