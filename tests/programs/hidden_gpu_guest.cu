// GPU work and memory that no launch or allocation shows, and launches that make no work.
#include <cuda.h>
#include <dlfcn.h>

#include <atomic>
#include <thread>

#include "tests/programs/managed.hpp"
#include "tests/programs/spin.cuh"

__global__ void parent() { spin<<<1, 1, 0, cudaStreamFireAndForget>>>(20); }

__global__ void launcher(cudaGraphExec_t graph) {
  cudaGraphLaunch(graph, cudaStreamGraphFireAndForget);
}

#if CUDART_VERSION >= 13000
__device__ int turns;

__global__ void body(cudaGraphConditionalHandle loop) {
  spin_for(2);
  if (++turns % 5 == 0) cudaGraphSetConditional(loop, 0);
}
#endif

namespace {

void check(int result) {
  if (result != 0) throw std::runtime_error("CUDA's error " + std::to_string(result));
}

template <class Function, class... Arguments>
void drive(const char* name, Arguments... values) {
  check(reinterpret_cast<Function>(::dlsym(::dlopen("libcuda.so.1", RTLD_NOW), name))(values...));
}
#define NAME_OF(function) #function
#define DRIVE(function, ...) drive<decltype(&function)>(NAME_OF(function), __VA_ARGS__)

cudaStream_t stream() {
  static const cudaStream_t one = [] {
    cudaStream_t created = nullptr;
    check(cudaStreamCreate(&created));
    return created;
  }();
  return one;
}

template <class Work>
cudaGraphExec_t capture(Work work, unsigned long long flags = 0) {
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t executable = nullptr;
  check(cudaStreamBeginCapture(stream(), cudaStreamCaptureModeGlobal));
  work();
  check(cudaStreamEndCapture(stream(), &graph));
  check(cudaGraphInstantiate(&executable, graph, flags));
  return executable;
}

void replay(const char* region, cudaGraphExec_t graph) {
  SONDE_SCOPE(region);
  check(cudaGraphLaunch(graph, stream()));
}

void next() {
  SONDE_SCOPE("next");
  spin<<<1, 1, 0, stream()>>>(10);
}

#if CUDART_VERSION >= 13000
/// Five turns of 2 ms.
cudaGraphExec_t while_graph(bool begins_with_a_kernel) {
  cudaGraph_t graph = nullptr;
  cudaGraphNode_t first = nullptr;
  cudaGraphNode_t node = nullptr;
  cudaGraphNodeParams loop{};
  loop.type = cudaGraphNodeTypeConditional;
  check(cudaGraphCreate(&graph, 0));
  check(cudaGraphConditionalHandleCreate(&loop.conditional.handle, graph, 1,
                                         cudaGraphCondAssignDefault));
  loop.conditional.type = cudaGraphCondTypeWhile;
  loop.conditional.size = 1;
  unsigned milliseconds = 0;
  void* values[] = {&milliseconds};
  const cudaKernelNodeParams kernel{reinterpret_cast<void*>(spin), 1, 1, 0, values, nullptr};
  if (begins_with_a_kernel) check(cudaGraphAddKernelNode(&first, graph, nullptr, 0, &kernel));
  check(cudaGraphAddNode(&node, graph, &first, nullptr, begins_with_a_kernel ? 1 : 0, &loop));
  check(cudaStreamBeginCaptureToGraph(stream(), loop.conditional.phGraph_out[0], nullptr, nullptr,
                                      0, cudaStreamCaptureModeGlobal));
  body<<<1, 1, 0, stream()>>>(loop.conditional.handle);
  check(cudaStreamEndCapture(stream(), nullptr));
  cudaGraphExec_t executable = nullptr;
  check(cudaGraphInstantiate(&executable, graph, 0));
  return executable;
}

/// The argument is what lies between the launches of different regions.
void conditional() {
  const std::string between = arguments.at(0);
  const cudaGraphExec_t graph = while_graph(between == "node");
  SONDE_SCOPE("both");
  for (const char* region : {"A", "B", "B", "A", "B"}) {
    replay(region, graph);
    if (between == "kernel") next();
    if (between == "stream_wait") check(cudaStreamSynchronize(stream()));
    if (between == "device_wait") check(cudaDeviceSynchronize());
  }
}

void conditional_before_measuring() {
  const cudaGraphExec_t graph = while_graph(false);
  sonde::ConfigManager manager = manager_from_argument();
  manager.start();
  replay("A", graph);
  manager.flush();
}
#else
void conditional() { std::puts("needs CUDA 13"); }
void conditional_before_measuring() { conditional(); }
#endif

void launched_by_the_device() {
  const cudaGraphExec_t child =
      capture([] { spin<<<1, 1, 0, stream()>>>(20); }, cudaGraphInstantiateFlagDeviceLaunch);
  check(cudaGraphUpload(child, stream()));
  const cudaGraphExec_t graph = capture([&] { launcher<<<1, 1, 0, stream()>>>(child); });
  for (int round = 0; round < 2; ++round) replay("graph", graph);
  for (int round = 0; round < 3; ++round) parent<<<1, 1, 0, stream()>>>();
  next();
}

void no_work() {
  char* device = nullptr;
  char* pinned = nullptr;
  std::vector<char> host(2000);
  check(cudaMalloc(&device, 2000));
  check(cudaMallocHost(&pinned, 2000));
  const auto address = reinterpret_cast<CUdeviceptr>(device);
  check(cudaMemcpy(device, host.data(), 0, cudaMemcpyHostToDevice));
  check(cudaMemcpy(host.data(), host.data() + 1000, 100, cudaMemcpyHostToHost));
  check(cudaMemcpyAsync(pinned, host.data(), 100, cudaMemcpyDefault, stream()));
  check(cudaMemcpy2D(device, 512, pinned, 512, 16, 0, cudaMemcpyHostToDevice));
  check(cudaMemcpyPeer(device, 0, device + 1000, 0, 0));
  cudaMemcpy3DParms box{};
  box.srcPtr = make_cudaPitchedPtr(pinned, 512, 16, 2);
  box.dstPtr = make_cudaPitchedPtr(device, 512, 16, 2);
  box.extent = make_cudaExtent(16, 2, 0);
  box.kind = cudaMemcpyHostToDevice;
  check(cudaMemcpy3D(&box));
  check(cudaMemset(device, 0, 0));
  check(cudaMemset(pinned, 0, 100));
  DRIVE(cuMemcpyHtoD, address, pinned, 0);
  DRIVE(cuMemsetD8, address, 0, 0);
  DRIVE(cuMemsetD2D32, address, 512, 0, 4, 0);
  spin<<<0, 1>>>(0);
  spin<<<1, 4096>>>(0);
  cudaGetLastError();
  replay("empty", capture([] {}));
  replay("host", capture([] {
           check(cudaLaunchHostFunc(
               stream(), [](void*) {}, nullptr));
         }));
  capture([&] {
    spin<<<1, 1, 0, stream()>>>(0);
    check(cudaMemsetAsync(device, 0, 100, stream()));
  });
  next();
}

constexpr std::size_t block = std::size_t{1} << 25U;

void mapped_memory() {
  check(cudaFree(nullptr));
  CUdeviceptr base = 0;
  CUmemAllocationProp kind{};
  kind.type = CU_MEM_ALLOCATION_TYPE_PINNED;
  kind.location = {CU_MEM_LOCATION_TYPE_DEVICE, 0};
  DRIVE(cuMemAddressReserve, &base, 3 * block, 0, 0, 0);
  CUmemGenericAllocationHandle handle = 0;
  for (std::size_t part = 0; part < 3; ++part) {
    DRIVE(cuMemCreate, &handle, block, &kind, 0);
    DRIVE(cuMemMap, base + part * block, block, 0, handle, 0);
    DRIVE(cuMemRelease, handle);
  }
  { SONDE_SCOPE("mapped"); }
  DRIVE(cuMemRetainAllocationHandle, &handle, reinterpret_cast<void*>(base + block));
  DRIVE(cuMemUnmap, base, 3 * block);
  { SONDE_SCOPE("retained"); }
  DRIVE(cuMemRelease, handle);
  SONDE_SCOPE("released");
}

void graph_memory() {
  void* scratch = nullptr;
  void* result = nullptr;
  cudaGraphExec_t graph = nullptr;
  {
    SONDE_SCOPE("capture");
    graph = capture([&] {
      check(cudaMallocAsync(&scratch, 2 * block, stream()));
      check(cudaMallocAsync(&result, block, stream()));
      check(cudaFreeAsync(scratch, stream()));
    });
  }
  replay("replay", graph);
  { SONDE_SCOPE("kept"); }
  check(cudaFreeAsync(result, stream()));
  SONDE_SCOPE("freed");
}

void flushes_against_destruction() {
  sonde::ConfigManager manager = manager_from_argument();
  manager.start();
  next();
  std::atomic<bool> is_done = false;
  const std::jthread destroyer([&] {
    for (int round = 0; round < 6; ++round) {
      CUcontext context = nullptr;
#if CUDA_VERSION >= 13000
      DRIVE(cuCtxCreate, &context, nullptr, 0, 0);
#else
      DRIVE(cuCtxCreate, &context, 0, 0);
#endif
      spin<<<1, 1>>>(5);
      DRIVE(cuCtxDestroy, context);
    }
    is_done = true;
  });
  while (!is_done) manager.flush();
  manager.flush();
}

}  // namespace

int main(int argc, char** argv) {
  return play({{"conditional", conditional},
               {"conditional_before_measuring", conditional_before_measuring},
               {"launched_by_the_device", launched_by_the_device},
               {"no_work", no_work},
               {"mapped_memory", mapped_memory},
               {"graph_memory", graph_memory},
               {"flushes_against_destruction", flushes_against_destruction}},
              argc, argv);
}
