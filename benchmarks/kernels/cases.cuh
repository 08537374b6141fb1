// Kernels with planted faults, each with its cure, and healthy kernels. A comment that starts with
// `fault:` marks each line that advice may blame, and names the rule.
#pragma once

#include <string>
#include <vector>

constexpr unsigned count = 1U << 26U;  ///< floats in each array, which is far more than L2 holds
constexpr unsigned block = 256;
constexpr unsigned blocks = count / block;

struct Data {
  const float* in;  ///< from 1 to 2
  float* out;
  const unsigned* shuffled;  ///< each index of an array once, in a random order
  const unsigned* sorted;
  unsigned multiprocessors;
};

using Launch = void (*)(const Data&);

struct Case {
  std::string name;
  std::string rule;  ///< empty for a healthy kernel
  Launch faulty;
  Launch cured = nullptr;
};

std::vector<Case> memory_cases();
std::vector<Case> arithmetic_cases();
std::vector<Case> scheduling_cases();
std::vector<Case> healthy_cases();
std::vector<Case> textbook_cases();

__device__ inline unsigned thread_index() { return blockIdx.x * blockDim.x + threadIdx.x; }

/// Four independent chains of multiply-adds, which keep the fp32 pipe busy.
template <int steps>
__device__ inline float work(float x) {
  float a = x;
  float b = x + 1;
  float c = x + 2;
  float d = x + 3;
#pragma unroll 16
  for (int step = 0; step < steps; ++step) {
    a = fmaf(a, 0.99F, x);
    b = fmaf(b, 0.98F, x);
    c = fmaf(c, 0.97F, x);
    d = fmaf(d, 0.96F, x);
  }
  return steps == 0 ? x : a + b + c + d;
}
