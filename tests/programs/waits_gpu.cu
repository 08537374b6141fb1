// Planted faults in the use of one GPU, with their cures. See waits.hpp.
#include "tests/programs/waits_gpu.cuh"

namespace {

constexpr unsigned floats = 1U << 26U;

float* array(int which) { return reinterpret_cast<float*>(gpu().device) + which * floats; }

__global__ void add_one(float* data, int rounds) {
  float value = data[blockIdx.x * blockDim.x + threadIdx.x];
  for (int round = 0; round < rounds; ++round) value = value * 0.5F + 1;
  data[blockIdx.x * blockDim.x + threadIdx.x] = value;
}

__global__ void square_all(float* data) {
  for (unsigned at = blockIdx.x * blockDim.x + threadIdx.x; at < floats / 4;
       at += gridDim.x * blockDim.x)
    data[at] = data[at] * data[at];
}

__global__ void reorder(const float* from, float* to, unsigned stride) {
  const unsigned at = blockIdx.x * blockDim.x + threadIdx.x;
  to[at] = from[(at * stride + at / (floats / stride)) % floats];
}

/// 1.6 ms on an H100, and 0.2 ms with the cure.
[[gnu::always_inline]] inline void launch_reorder(cudaStream_t stream = nullptr) {
  reorder<<<floats / 256, 256, 0, stream>>>(array(0), array(1), is_cured ? 1 : 32);
}

const char* host_array() { return is_cured ? gpu().pinned : gpu().pageable.data(); }

template <int kernel_us>
[[gnu::noinline]] void upload_field(int /*step*/) {
  cudaMemcpy(gpu().device, host_array(), Gpu::host_bytes, up);
  launch(kernel_us / 1e3);
}

[[gnu::noinline]] void upload_beside_work(int /*step*/) {
  cudaMemcpyAsync(gpu().device, host_array(), Gpu::host_bytes, up, gpu().streams[0]);
  prepare_input(2);
  cudaStreamSynchronize(gpu().streams[0]);
}

[[gnu::noinline]] void upload_rows(int /*step*/) {
  const std::size_t piece = is_cured ? mega : 4'000;
  for (std::size_t start = 0; start < mega; start += piece)
    cudaMemcpy(gpu().device + start, gpu().pinned + start, piece, up);
  launch(1);
}

[[gnu::noinline]] void use_scratch(int /*step*/) {
  void* scratch = nullptr;
  if (!is_cured) cudaMalloc(&scratch, 256 * mega);
  launch(0.2);
  if (!is_cured) cudaFree(scratch);
}

template <int host_us>
[[gnu::noinline]] void wait_for_each(int /*step*/) {
  prepare_input(host_us / 1e3);
  launch(0.02);
  if (!is_cured) cudaDeviceSynchronize();
}

[[gnu::noinline]] void launch_many(int /*step*/) {
  const int rounds = is_cured ? 200 : 1;
  for (int done = 0; done < 200; done += rounds) add_one<<<264, 64>>>(array(0), rounds);
}

template <int host_ms, int kernel_ms>
[[gnu::noinline]] void take_turns(int /*step*/) {
  if (!is_cured) prepare_input(host_ms);
  launch(kernel_ms);
  if (is_cured) prepare_input(host_ms);
  cudaDeviceSynchronize();
}

[[gnu::noinline]] void stream_chunk(int step) {
  cudaStream_t stream = gpu().streams.at(is_cured ? step % 3 : 0);
  cudaMemcpyAsync(gpu().device + step % 15 * Gpu::host_bytes, gpu().pinned, Gpu::host_bytes, up,
                  stream);
  launch(0.4, stream);
}

[[gnu::noinline]] void use_few_blocks(int /*step*/) {
  square_all<<<is_cured ? 4096 : 8, 256>>>(array(0));
}

/// More launches than the driver's queue holds.
[[gnu::noinline]] void reorder_often(int /*step*/) { launch_reorder(); }

template <int host_us>
[[gnu::noinline]] void reorder_beside_host(int /*step*/) {
  launch_reorder();
  prepare_input(host_us / 1e3);
  cudaDeviceSynchronize();
}

/// The host waits for one stream, which waits for the other.
template <int other_us>
[[gnu::noinline]] void reorder_in_stream(int /*step*/) {
  const auto [first, second, unused] = gpu().streams;
  launch(other_us / 1e3, second);
  launch_reorder(first);
  cudaEventRecord(gpu().events[0], first);
  cudaStreamWaitEvent(second, gpu().events[0]);
  launch(0.3, second);
  cudaStreamSynchronize(second);
}

[[gnu::noinline]] void reorder_and_poll(int /*step*/) {
  launch_reorder();
  cudaEventRecord(gpu().events[0]);
  while (cudaEventQuery(gpu().events[0]) == cudaErrorNotReady) continue;
  prepare_input(0.02);
}

[[gnu::noinline]] void upload_behind_kernel(int /*step*/) {
  launch(8, gpu().streams[1]);
  cudaMemcpy(gpu().device, gpu().pageable.data(), Gpu::host_bytes, up);
  cudaStreamSynchronize(gpu().streams[1]);
}

[[gnu::noinline]] void run_ahead(int /*step*/) {
  prepare_input(0.2);
  launch(1);
}

}  // namespace

int main(int argc, char** argv) {
  const Cases cases{{"gpu-pageable", {upload_field<500>, 80}},
                    {"gpu-pageable-mild", {upload_field<6000>, 30}},
                    {"gpu-blocking-async", {upload_beside_work, 60}},
                    {"gpu-small-copies", {upload_rows, 100}},
                    {"gpu-allocation", {use_scratch, 400}},
                    {"gpu-sync", {wait_for_each<0>, 10'000}},
                    {"gpu-sync-host-work", {wait_for_each<12>, 8'000}},
                    {"gpu-launches", {launch_many, 400}},
                    {"gpu-idle", {take_turns<3, 4>, 40}},
                    {"gpu-idle-long", {take_turns<6, 2>, 40}},
                    {"gpu-no-overlap", {stream_chunk, 300}},
                    {"gpu-few-blocks", {use_few_blocks, 80}},
                    {"gpu-kernel", {reorder_often, 1'200}},
                    {"gpu-kernel-beside-host", {reorder_beside_host<900>, 300}},
                    {"gpu-kernel-beside-stream", {reorder_in_stream<700>, 250}},
                    {"gpu-kernel-polled", {reorder_and_poll, 300}},
                    {"healthy-gpu-hidden-kernel", {reorder_beside_host<1800>, 250}},
                    {"healthy-gpu-hidden-copy", {upload_behind_kernel, 40}},
                    {"healthy-gpu-ahead", {run_ahead, 300}}};
  const Case* chosen = chosen_case(cases, argc, argv);
  if (chosen == nullptr) return 2;
  gpu();
  print_seconds(time_steps(*chosen, [] { cudaDeviceSynchronize(); }));
  return check_gpu();
}
