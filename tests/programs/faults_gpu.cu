// For each rule of `advice` about a GPU, a program with the fault and one without:
//   faults_gpu RULE fault|fixed
// Both do the same work, in the region `work`. `counted` and `burn` serve the roofline's tests. A
// comment `site NAME` marks the line that a finding must name.
#include <sonde/sonde.hpp>

#include <chrono>
#include <map>
#include <string>
#include <vector>

namespace {

constexpr int full_grid = 528;
constexpr std::size_t mega = 1'000'000;
constexpr cudaMemcpyKind up = cudaMemcpyHostToDevice;

__device__ float table[mega] = {1};  // makes the module slow to load

__global__ void spin(unsigned long long ns) {
  unsigned long long start = 0;
  asm volatile("mov.u64 %0, %globaltimer;" : "=l"(start));
  for (unsigned long long now = start; now < start + ns;)
    asm volatile("mov.u64 %0, %globaltimer;" : "=l"(now));
}

__global__ void step(int rounds) {
  for (int round = 0; round < rounds; ++round)
    atomicAdd(&table[blockIdx.x * blockDim.x + threadIdx.x], 1);
}

template <class Real>
__global__ void power(Real* data, std::size_t count, int rounds) {
  for (std::size_t at = blockIdx.x * blockDim.x + threadIdx.x; at < count;
       at += gridDim.x * blockDim.x) {
    Real value = data[at];
    for (int round = 0; round < rounds; ++round) value = value * value + Real(0.25);
    data[at] = value;
  }
}

void keep_host_busy(int ms) {
  const auto end = std::chrono::steady_clock::now() + std::chrono::milliseconds(ms);
  while (std::chrono::steady_clock::now() < end) continue;
}

struct Buffers {
  static constexpr std::size_t bytes = 512 * mega;

  Buffers() {
    SONDE_SCOPE("set_up");
    cudaFree(nullptr);
    cudaMalloc(&device, bytes);
    cudaMallocHost(&pinned, 32 * mega);
    for (cudaStream_t& stream : streams) cudaStreamCreate(&stream);
    cudaMemset(device, 0, bytes);
    spin<<<full_grid, 32>>>(0);
    step<<<full_grid, 32>>>(0);
    power<<<full_grid, 32>>>(reinterpret_cast<float*>(device), 0, 0);
    cudaDeviceSynchronize();
  }

  std::vector<char> pageable = std::vector<char>(32 * mega, 1);
  char* pinned = nullptr;
  char* device = nullptr;
  std::vector<cudaStream_t> streams = std::vector<cudaStream_t>(3);
};

/// Repeats `body` in the region `work`, and waits for the GPU.
template <class Body>
void work(int times, Body body) {
  SONDE_LOOP_SCOPE("work");
  for (int index = 0; index < times; ++index) {
    SONDE_ITERATION();
    body(index);
  }
  cudaDeviceSynchronize();
}

void context_creation(bool is_fixed) {
  if (is_fixed) cudaFree(nullptr);
  void* memory = nullptr;
  work(1, [&](int) { cudaMalloc(&memory, mega); });  // site context-creation
}

void module_loading(bool is_fixed) {
  cudaFree(nullptr);
  cudaFuncAttributes attributes{};
  if (is_fixed) cudaFuncGetAttributes(&attributes, step);
  work(1, [](int) { step<<<full_grid, 32>>>(1); });  // site module-loading
}

template <bool is_async>
void pageable_copies(bool is_fixed) {
  const Buffers at;
  const char* from = is_fixed ? at.pinned : at.pageable.data();
  constexpr std::size_t size = 32 * mega;
  cudaStream_t stream = at.streams[0];
  work(10, [&](int) {
    if (is_async) cudaMemcpyAsync(at.device, from, size, up, stream);  // site blocking-async-copies
    if (!is_async) cudaMemcpy(at.device, from, size, up);              // site pageable-copies
  });
}

void small_copies(bool is_fixed) {
  const Buffers at;
  const std::size_t piece = is_fixed ? 1'000'000 : 4'000;
  work(static_cast<int>(20 * mega / piece), [&](int index) {
    const std::size_t start = index * piece;
    cudaMemcpy(at.device + start, at.pinned + start, piece, up);  // site small-copies
  });
}

void allocation_in_loop(bool is_fixed) {
  const Buffers at;
  work(100, [&](int) {
    void* scratch = nullptr;
    if (!is_fixed) cudaMalloc(&scratch, 64 * mega);  // site allocation-in-loop
    spin<<<full_grid, 32>>>(100'000);
    if (!is_fixed) cudaFree(scratch);
  });
}

void sync_after_launch(bool is_fixed) {
  const Buffers at;
  work(3000, [&](int) {
    spin<<<full_grid, 32>>>(20'000);
    if (!is_fixed) cudaDeviceSynchronize();  // site sync-after-launch
  });
}

[[gnu::noinline]] void waiting_phase() {
  for (int index = 0; index < 2000; ++index) {
    spin<<<full_grid, 32>>>(20'000);
    cudaDeviceSynchronize();  // site one-phase
  }
}

/// Most launches of the run have no synchronisation.
void one_phase(bool /*unused*/) {
  const Buffers at;
  work(3000, [&](int) { spin<<<full_grid, 32>>>(20'000); });
  waiting_phase();
}

void launch_bound(bool is_fixed) {
  const Buffers at;
  const int rounds = is_fixed ? 200 : 1;
  work(20'000 / rounds, [&](int) { step<<<full_grid, 32>>>(rounds); });  // site launch-bound
}

void idle_gpu(bool is_fixed) {
  const Buffers at;
  const auto prepare = [] {
    SONDE_SCOPE("prepare");
    keep_host_busy(2);
  };
  work(20, [&](int index) {
    if (!is_fixed || index == 0) prepare();
    spin<<<full_grid, 32>>>(2'500'000);
    if (is_fixed && index < 19) prepare();
    cudaDeviceSynchronize();
  });
}

void no_overlap(bool is_fixed) {
  const Buffers at;
  work(15, [&](int index) {
    cudaStream_t stream = at.streams[is_fixed ? index % 3 : 0];
    char* chunk = at.device + index * 32 * mega;
    cudaMemcpyAsync(chunk, at.pinned, 32 * mega, up, stream);  // site no-overlap
    spin<<<full_grid, 32, 0, stream>>>(600'000);
  });
}

void few_blocks(bool is_fixed) {
  const Buffers at;
  work(5, [&](int) {
    auto* data = reinterpret_cast<float*>(at.device);
    power<<<is_fixed ? 4096 : 8, 256>>>(data, 32 * mega, 8);  // site few-blocks
  });
}

/// Two kernels that each read and write 512 MB, five times; with `fixed` the work is declared.
void counted(bool declares) {
  const Buffers at;
  work(5, [&](int) {
    power<<<1 << 16, 256>>>(reinterpret_cast<float*>(at.device), 128 * mega, 4);
    SONDE_SCOPE("heavy");
    if (declares) SONDE_WORK(1024e6, 64e6 * 2 * 512, SONDE_FP64);
    power<<<1 << 16, 256>>>(reinterpret_cast<double*>(at.device), 64 * mega, 512);
  });
}

void burn(bool /*unused*/) {
  const Buffers at;
  {
    SONDE_SCOPE("rest");
    keep_host_busy(1500);
  }
  work(150, [&](int) {
    power<<<1 << 16, 256>>>(reinterpret_cast<double*>(at.device), 64 * mega, 2560);
  });
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, void (*)(bool)> programs{
      {"context-creation", context_creation},
      {"module-loading", module_loading},
      {"pageable-copies", pageable_copies<false>},
      {"blocking-async-copies", pageable_copies<true>},
      {"small-copies", small_copies},
      {"allocation-in-loop", allocation_in_loop},
      {"sync-after-launch", sync_after_launch},
      {"launch-bound", launch_bound},
      {"idle-gpu", idle_gpu},
      {"no-overlap", no_overlap},
      {"few-blocks", few_blocks},
      {"one-phase", one_phase},
      {"counted", counted},
      {"burn", burn}};
  if (argc != 3) return 2;
  programs.at(argv[1])(std::string(argv[2]) == "fixed");
  return cudaGetLastError() == cudaSuccess ? 0 : 1;
}
