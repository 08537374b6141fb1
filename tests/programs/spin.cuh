// GPU work of a known length.
#pragma once

__device__ inline void spin_for(unsigned milliseconds) {
  const auto now = [] {
    unsigned long long ns = 0;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(ns));
    return ns;
  };
  for (const auto start = now(); now() - start < milliseconds * 1'000'000ULL;) continue;
}

__global__ void spin(unsigned milliseconds) { spin_for(milliseconds); }
