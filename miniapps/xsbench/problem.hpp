// The parameters of a run.
#pragma once

#include <cstdint>
#include <optional>

#include "miniapps/common/simd.hpp"

namespace xsbench {

enum class Mode { history, event };
enum class Grid { unionized, nuclide, hash };
using miniapp::Simd;

constexpr int small_nuclides = 68;
constexpr int large_nuclides = 355;
constexpr int default_points = 11303;
constexpr int tuned_variant = 7;

/// What is computed. The answer depends on nothing else.
struct Problem {
  Mode mode = Mode::history;
  int nuclides = large_nuclides;
  int points = default_points;  ///< per nuclide
  std::uint64_t lookups = 34;   ///< per particle, or in event mode in all
  std::uint64_t particles = 500'000;

  /// The independent pieces of work: lookups or particles.
  [[nodiscard]] std::uint64_t items() const { return mode == Mode::event ? lookups : particles; }
  [[nodiscard]] std::uint64_t total_lookups() const {
    return mode == Mode::event ? lookups : lookups * particles;
  }
};

/// How it is computed.
struct Method {
  Grid grid = Grid::unionized;
  int bins = 10'000;  ///< of the hash grid
  int variant = 0;
  std::uint64_t batch = std::uint64_t{1} << 25U;  ///< items in memory at one time
  Simd simd = Simd::automatic;
};

/// Consecutive lookups, or particles.
struct Batch {
  std::uint64_t first;
  std::uint64_t size;
};

/// The part of `size` items that piece `piece` of `pieces` takes.
inline Batch piece_of(std::uint64_t size, std::uint64_t piece, std::uint64_t pieces) {
  const std::uint64_t first = size * piece / pieces;
  return {first, size * (piece + 1) / pieces - first};
}

constexpr std::uint64_t checksum_of(std::uint64_t score) { return score % 999983; }

/// The checksum that XSBench 20 gives for this problem, if it is on record.
std::optional<std::uint64_t> known_checksum(const Problem& problem);

/// Bounds the memory that a backend takes for a batch, besides the data set.
std::uint64_t scratch_bytes(const Problem& problem, const Method& method);

}  // namespace xsbench
