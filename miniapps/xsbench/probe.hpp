// A window on single lookups. The checksum only sees which channel is largest; --verify and the
// tests see all five through this, in the same kernels that are timed.
#pragma once

#include <cstring>

#include "miniapps/xsbench/dataset.hpp"

namespace xsbench {

struct Observation {
  Sample sample;
  Channels xs;
};

/// Chooses lookups by the low bits of their energy, so the choice is the same in any order of work.
struct Watch {
  std::uint64_t mask = 0;      ///< the bits that must be 0; with none, every lookup is chosen
  std::uint64_t capacity = 0;  ///< 0: nothing is watched

  [[nodiscard]] HOST_DEVICE bool chooses(double energy) const {
    std::uint64_t bits = 0;
    std::memcpy(&bits, &energy, sizeof bits);
    return (bits & mask) == 0;
  }
};

struct Probe {
  Watch watch;
  Observation* slots = nullptr;
  unsigned long long* seen = nullptr;  ///< goes on counting past the capacity

  [[nodiscard]] HOST_DEVICE bool is_on() const { return watch.capacity > 0; }

  HOST_DEVICE void observe(Sample sample, const Channels& xs) const {
    if (!is_on() || !watch.chooses(sample.energy)) return;
#ifdef __CUDA_ARCH__
    const unsigned long long slot = atomicAdd(seen, 1);
#else
    const unsigned long long slot = __atomic_fetch_add(seen, 1, __ATOMIC_RELAXED);
#endif
    if (slot < watch.capacity) slots[slot] = {sample, xs};
  }
};

}  // namespace xsbench
