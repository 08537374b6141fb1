// Which launches are read with exact counters. A reading takes about a tenth of a second, however
// short its kernel is.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <string>

#include "core/paths.hpp"

namespace sonde::gpu {

/// Times are in nanoseconds. Not thread-safe.
class CounterPlan {
 public:
  explicit CounterPlan(std::uint64_t now) : began_(now) {}

  /// With `launches`, that many of every kernel in each region. With 0, one of each of the first
  /// few kernels, of which nothing is known yet, and then of those that have much of the GPU's
  /// time.
  bool is_due(core::PathId path, const std::string& kernel, std::uint64_t launches,
              std::uint64_t now) {
    std::uint64_t& read = read_[{path, kernel}];
    if (read >= std::max<std::uint64_t>(launches, 1)) return false;
    const bool matters = all_ns_ >= enough_ns && kernel_ns_[kernel] * rarest > all_ns_;
    const bool has_time = 2 * reading_ns_ < free_ns + (now - began_);
    if (launches == 0 && readings_ >= first_few && !(matters && has_time)) return false;
    ++read;
    return true;
  }

  /// Whether to fetch the records of kernels now, which otherwise come only when many have
  /// gathered.
  bool wants_times(std::uint64_t now) {
    if (now < next_fetch_) return false;
    next_fetch_ = now + between_fetches_ns;
    return true;
  }

  void ran(const std::string& kernel, std::uint64_t ns) {
    kernel_ns_[kernel] += ns;
    all_ns_ += ns;
  }

  void read(std::uint64_t took_ns) {
    ++readings_;
    reading_ns_ += took_ns;
  }

 private:
  static constexpr std::uint64_t first_few = 4;
  /// A kernel matters with a twenty-fifth of the time of all, once they have run long enough to
  /// tell.
  static constexpr std::uint64_t rarest = 25;
  static constexpr std::uint64_t enough_ns = 20'000'000;
  /// Readings may take this long, and as long again as the program itself has run.
  static constexpr std::uint64_t free_ns = 700'000'000;
  static constexpr std::uint64_t between_fetches_ns = 100'000'000;

  std::uint64_t began_;
  std::uint64_t next_fetch_ = 0;
  std::map<std::pair<core::PathId, std::string>, std::uint64_t> read_;
  std::map<std::string, std::uint64_t> kernel_ns_;
  std::uint64_t all_ns_ = 0;
  std::uint64_t readings_ = 0;
  std::uint64_t reading_ns_ = 0;
};

}  // namespace sonde::gpu
