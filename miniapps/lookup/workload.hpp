// How many lookups there are, and how they are gone through.
#pragma once

#include <algorithm>
#include <cstdint>

#include "miniapps/common/device.hpp"

namespace lookup {

enum class Mode { history, event };

constexpr int tuned_variant = 7;
constexpr int fully_sorted = 6;  ///< the strategy that sorts by material and energy
constexpr std::uint64_t largest_batch = std::uint64_t{1} << 25U;

struct Workload {
  Mode mode = Mode::history;
  std::uint64_t lookups = 0;  ///< per particle, or in event mode in all
  std::uint64_t particles = 0;

  /// The independent pieces of work: lookups or particles.
  [[nodiscard]] std::uint64_t items() const { return mode == Mode::event ? lookups : particles; }
  [[nodiscard]] std::uint64_t total_lookups() const {
    return mode == Mode::event ? lookups : lookups * particles;
  }

  bool operator==(const Workload& other) const {
    return mode == other.mode && lookups == other.lookups && items() == other.items();
  }
};

/// Consecutive lookups, or particles.
struct Batch {
  std::uint64_t first;
  std::uint64_t size;
};

/// The part of `size` items that piece `piece` of `pieces` takes.
inline Batch piece_of(std::uint64_t size, std::uint64_t piece, std::uint64_t pieces) {
  const std::uint64_t rest = size % pieces;
  return {size / pieces * piece + std::min(piece, rest), size / pieces + (piece < rest ? 1 : 0)};
}

/// What a backend is made for.
struct Plan {
  Workload work;
  int strategy = 0;                     ///< XSBench's number for it, or tuned_variant
  std::uint64_t batch = largest_batch;  ///< items in memory at one time
  miniapp::Device device;
  bool is_async = false;  ///< the plain strategies' phases do not wait for the device

  // The lengths of the plain strategies' arrays.
  [[nodiscard]] std::uint64_t event_scores() const { return work.mode == Mode::event ? batch : 0; }
  [[nodiscard]] std::uint64_t particle_scores() const { return batch - event_scores(); }
  [[nodiscard]] std::uint64_t samples() const { return strategy >= 1 ? batch : 0; }
  [[nodiscard]] std::uint64_t spare_samples() const { return strategy >= 4 ? batch : 0; }
};

}  // namespace lookup
