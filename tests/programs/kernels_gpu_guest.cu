// kernels_gpu_guest: launches kernels of many shapes, and makes copies. For each kernel whose shape
// is fixed, it prints as JSON what CUDA's own functions say of it.
#include <cstdio>
#include <cstdlib>
#include <utility>
#include <vector>

template <int tag>
__global__ void plain(float* out) {
  out[threadIdx.x] = tag;
}

__global__ void many_registers(float* out) {
  float values[96];
#pragma unroll
  for (int i = 0; i < 96; ++i) values[i] = out[threadIdx.x + 32 * i];
  for (int round = 0; round < out[0]; ++round) {
#pragma unroll
    for (int i = 0; i < 96; ++i) values[i] = values[i] * values[(i + 7) % 96] + 1;
  }
#pragma unroll
  for (int i = 0; i < 96; ++i) out[threadIdx.x + 32 * i] = values[i];
}

__global__ void static_tile(float* out) {
  __shared__ float tile[10'000];
  tile[threadIdx.x] = out[threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = tile[blockDim.x - 1 - threadIdx.x];
}

__global__ void local_array(float* out) {
  float values[100];
  for (int i = 0; i < 100; ++i) values[i] = out[i];
  out[threadIdx.x] = values[static_cast<unsigned>(out[100]) % 100];
}

__global__ void named_barriers(float* out) {
  asm volatile("bar.sync 7, 32;");
  out[threadIdx.x] = 0;
}

__global__ void varied() {}
__global__ void in_graph() {}

template <class Numbers>
__global__ void long_symbol() {}

namespace loops {
template <class Body>
__global__ void for_each(Body body) {
  body(threadIdx.x);
}
}  // namespace loops

template <class Body>
__attribute__((noinline)) void launch_each(Body body) {
  loops::for_each<<<1, 32>>>(body);
  std::fflush(stdout);  // so that the launch is no tail call
}

void check(cudaError_t result) {
  if (result == cudaSuccess) return;
  std::fprintf(stderr, "%s\n", cudaGetErrorString(result));
  std::exit(1);
}

void launch_and_describe(const char* name, void (*kernel)(float*), dim3 block, int dynamic_shared,
                         float* out) {
  check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, dynamic_shared));
  kernel<<<dim3(3, 2), block, dynamic_shared>>>(out);
  check(cudaDeviceSynchronize());
  int blocks = 0;
  const int threads = static_cast<int>(block.x * block.y * block.z);
  check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, threads, dynamic_shared));
  cudaFuncAttributes attributes{};
  check(cudaFuncGetAttributes(&attributes, kernel));
  int most_threads = 0;
  check(cudaDeviceGetAttribute(&most_threads, cudaDevAttrMaxThreadsPerMultiProcessor, 0));
  std::printf(
      R"({"name":"%s","blocks_per_sm":%d,"occupancy_percent":%.4f,"registers":%d,"local_bytes":%zu,)"
      R"("static_shared_bytes":%zu,"dynamic_shared_bytes":%d,"block_x":%u,"block_y":%u})"
      "\n",
      name, blocks, 100.0 * blocks * ((threads + 31) / 32 * 32) / most_threads, attributes.numRegs,
      attributes.localSizeBytes, attributes.sharedSizeBytes, dynamic_shared, block.x, block.y);
}

void fixed_shapes(float* out) {
  check(cudaFuncSetAttribute(plain<6>, cudaFuncAttributePreferredSharedMemoryCarveout, 25));
  check(cudaFuncSetCacheConfig(plain<7>, cudaFuncCachePreferL1));
  launch_and_describe("plain<1>", plain<1>, {32, 8}, 0, out);
  launch_and_describe("plain<2>", plain<2>, 32, 0, out);
  launch_and_describe("plain<3>", plain<3>, 700, 0, out);
  launch_and_describe("plain<4>", plain<4>, 128, 20'000, out);
  launch_and_describe("plain<5>", plain<5>, 128, 60'000, out);
  launch_and_describe("plain<6>", plain<6>, 128, 10'000, out);
  launch_and_describe("plain<7>", plain<7>, 128, 10'000, out);
  launch_and_describe("many_registers", many_registers, 256, 0, out);
  launch_and_describe("static_tile", static_tile, 64, 4'000, out);
  launch_and_describe("local_array", local_array, 64, 0, out);
  launch_and_describe("named_barriers", named_barriers, 32, 0, out);
}

void two_lambdas(float* out) {
  launch_each([=] __device__(unsigned i) { out[i] = 1; });  // the first lambda
  launch_each([=] __device__(unsigned i) { out[i] = 2; });
}

void replay_graph() {
  cudaStream_t stream = nullptr;
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t executable = nullptr;
  check(cudaStreamCreate(&stream));
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  for (int node = 0; node < 2; ++node) in_graph<<<5, 64, 0, stream>>>();
  check(cudaStreamEndCapture(stream, &graph));
  check(cudaGraphInstantiate(&executable, graph));
  for (int replay = 0; replay < 3; ++replay) check(cudaGraphLaunch(executable, stream));
}

void copy(float* device) {
  constexpr std::size_t large = 2'000'000;
  std::vector<char> pageable(large);
  void* pinned = nullptr;
  check(cudaMallocHost(&pinned, large));
  for (const std::size_t bytes : {std::size_t{8}, std::size_t{16}, large})
    check(cudaMemcpy(device, pageable.data(), bytes, cudaMemcpyHostToDevice));
  check(cudaMemcpy(pinned, device, large, cudaMemcpyDeviceToHost));
  check(cudaMemcpy(device, device + 10'000, 5'000, cudaMemcpyDeviceToDevice));
}

int main() {
  float* out = nullptr;
  check(cudaMalloc(&out, 2'000'000));
  check(cudaMemset(out, 0, 2'000'000));
  fixed_shapes(out);
  for (unsigned blocks = 1; blocks <= 500; ++blocks) varied<<<blocks, 256>>>();  // the main site
  varied<<<1, 32>>>();
  long_symbol<std::make_integer_sequence<int, 500>><<<1, 1>>>();
  two_lambdas(out);
  replay_graph();
  copy(out);
  check(cudaDeviceSynchronize());
}
