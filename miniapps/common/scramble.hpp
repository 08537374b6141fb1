#pragma once

#include <cstdint>

#include "miniapps/common/portable.hpp"

namespace miniapp {

/// Output `n`, from 0, of SplitMix64 (Steele, Lea and Flood, 2014) with that seed.
HOST_DEVICE std::uint64_t scramble(std::uint64_t seed, std::uint64_t n) {
  std::uint64_t bits = seed + (n + 1) * 0x9E3779B97F4A7C15U;
  bits = (bits ^ (bits >> 30U)) * 0xBF58476D1CE4E5B9U;
  bits = (bits ^ (bits >> 27U)) * 0x94D049BB133111EBU;
  return bits ^ (bits >> 31U);
}

}  // namespace miniapp
