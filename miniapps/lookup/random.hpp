// The 63-bit linear congruential generator of XSBench (Tramm et al., PHYSOR 2014).
#pragma once

#include <cstdint>

#include "miniapps/common/portable.hpp"

namespace lookup {

/// The map s -> multiplier * s + increment (mod 2^63) that advances a stream by some draws.
struct Jump {
  std::uint64_t multiplier = 2806196910506780709ULL;
  std::uint64_t increment = 1;

  [[nodiscard]] HOST_DEVICE Jump then(Jump next) const {
    return {next.multiplier * multiplier, next.multiplier * increment + next.increment};
  }

  /// In O(log draws), by repeated squaring.
  HOST_DEVICE static Jump over(std::uint64_t draws) {
    Jump total{1, 0};
    for (Jump power; draws > 0; draws >>= 1U, power = power.then(power)) {
      if ((draws & 1U) != 0) total = total.then(power);
    }
    return total;
  }
};

struct Random {
  std::uint64_t state;

  HOST_DEVICE void advance(Jump jump) {
    state = (jump.multiplier * state + jump.increment) & ~(std::uint64_t{1} << 63U);
  }

  [[nodiscard]] HOST_DEVICE Random after(std::uint64_t draws) const {
    Random later = *this;
    later.advance(Jump::over(draws));
    return later;
  }

  /// In [0, 1]: the largest states round up to 1.
  [[nodiscard]] HOST_DEVICE double last_draw() const {
    return static_cast<double>(static_cast<std::int64_t>(state)) * 0x1p-63;
  }

  HOST_DEVICE double draw() {
    advance(Jump{});
    return last_draw();
  }

  int draw_below(int bound) {
    advance(Jump{});
    return static_cast<int>(state % bound);
  }
};

}  // namespace lookup
