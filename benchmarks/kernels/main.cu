// Usage: kernel_faults [list | SECONDS faulty|cured [CASE...]]
// Launches each case for about SECONDS, and prints its name, launches and seconds for a launch.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <span>

#include "cases.cuh"

namespace {

/// A one-to-one function of the indices that scatters neighbours.
__device__ unsigned scatter(unsigned index) {
  for (int round = 0; round < 3; ++round) {
    index = index * 0x9e3779b1U % count;
    index ^= index >> 13U;
  }
  return index;
}

__global__ void fill(float* in, unsigned* shuffled, unsigned* sorted) {
  const unsigned i = thread_index();
  sorted[i] = i;
  shuffled[i] = scatter(i);
  in[i] = 1 + static_cast<float>(scatter(i) % 65536) / 65536;
}

void check(cudaError_t error) {
  if (error == cudaSuccess) return;
  std::fprintf(stderr, "kernel_faults: %s\n", cudaGetErrorString(error));
  std::exit(1);
}

template <class T>
T* device_array() {
  T* array = nullptr;
  check(cudaMalloc(&array, count * sizeof(T)));
  return array;
}

Data make_data() {
  auto* in = device_array<float>();
  auto* shuffled = device_array<unsigned>();
  auto* sorted = device_array<unsigned>();
  auto* out = device_array<float>();
  int multiprocessors = 0;
  check(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0));
  fill<<<blocks, block>>>(in, shuffled, sorted);
  return {in, out, shuffled, sorted, static_cast<unsigned>(multiprocessors)};
}

double seconds_for(Launch launch, const Data& data, long launches) {
  const auto start = std::chrono::steady_clock::now();
  for (long done = 0; done < launches; ++done) launch(data);
  check(cudaGetLastError());
  check(cudaDeviceSynchronize());
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace

int main(int argc, char** argv) {
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  std::vector<Case> cases;
  for (const auto& some :
       {memory_cases(), arithmetic_cases(), scheduling_cases(), healthy_cases(), textbook_cases()})
    cases.insert(cases.end(), some.begin(), some.end());
  if (arguments.size() < 2) {
    for (const Case& one : cases) std::printf("%s %s\n", one.name.c_str(), one.rule.c_str());
    return 0;
  }
  const auto names = std::span(arguments).subspan(2);
  check(cudaFree(nullptr));
  const Data data = make_data();
  for (const Case& one : cases) {
    const Launch launch = arguments[1] == "cured" ? one.cured : one.faulty;
    if (launch == nullptr || (!names.empty() && std::ranges::count(names, one.name) == 0)) continue;
    seconds_for(launch, data, 1);
    const double once = std::min(seconds_for(launch, data, 1), seconds_for(launch, data, 1));
    const long launches = 1 + static_cast<long>(std::stod(arguments[0]) / once);
    const double seconds = seconds_for(launch, data, launches);
    std::printf("%s %ld %.9f\n", one.name.c_str(), launches,
                seconds / static_cast<double>(launches));
  }
}
