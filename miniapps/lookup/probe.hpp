// A window on single lookups. The checksum only sees which channel is largest; --verify and the
// tests see them all through this, in the same kernels that are timed.
#pragma once

#include <cstring>

#include "miniapps/lookup/sampling.hpp"

namespace lookup {

/// Room for the channels of any miniapp; those that it lacks are 0.
using AnyChannels = std::array<double, 5>;

struct Observation {
  Sample sample;
  AnyChannels xs;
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

  template <std::size_t Count>
  HOST_DEVICE void observe(Sample sample, const std::array<double, Count>& xs) const {
    if (!is_on() || !watch.chooses(sample.energy)) return;
#ifdef __CUDA_ARCH__
    const unsigned long long slot = atomicAdd(seen, 1);
#else
    const unsigned long long slot = __atomic_fetch_add(seen, 1, __ATOMIC_RELAXED);
#endif
    if (slot >= watch.capacity) return;
    AnyChannels all{};
    for (std::size_t c = 0; c < Count; ++c) all[c] = xs[c];
    slots[slot] = {sample, all};
  }
};

}  // namespace lookup
