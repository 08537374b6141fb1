// Which launches are read with exact counters. A reading takes about a fifth of a second, however
// short its kernel is. Records of kernels come too late to choose by, so a few launches are timed.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <map>
#include <string>

#include "core/paths.hpp"

namespace sonde::gpu {

/// Times are in nanoseconds. Not thread-safe.
class CounterPlan {
 public:
  enum class Action : std::uint8_t { none, time, read };

  explicit CounterPlan(std::uint64_t now) : began_(now) {}

  /// Before each launch. With `launches`, that many of every kernel in each region are read. With
  /// 0, one of each of the first few kernels is, and then of those that have much of the GPU's
  /// time.
  Action next(core::PathId path, const std::string& name, std::uint64_t launches,
              std::uint64_t now) {
    Kernel& kernel = kernels_[name];
    ++kernel.launches;
    all_ns_ += kernel.ns;
    const bool matters = all_ns_ >= enough_ns && kernel.launches * kernel.ns * rarest > all_ns_;
    const bool has_time = 2 * reading_ns_ < free_ns + (now - began_);
    if (std::uint64_t& read = kernel.read[path];
        read < std::max<std::uint64_t>(launches, 1) &&
        (launches > 0 || readings_ < first_few || (matters && has_time))) {
      ++read;
      return Action::read;
    }
    return launches == 0 && std::has_single_bit(kernel.launches) ? Action::time : Action::none;
  }

  /// The latest time stands for all launches, since the first one also loads the code.
  void timed(const std::string& name, std::uint64_t ns) {
    Kernel& kernel = kernels_[name];
    all_ns_ += kernel.launches * (ns - kernel.ns);
    kernel.ns = ns;
  }

  void read(std::uint64_t took_ns) {
    ++readings_;
    reading_ns_ += took_ns;
  }

 private:
  struct Kernel {
    std::uint64_t launches = 0;
    std::uint64_t ns = 0;  ///< of one
    std::map<core::PathId, std::uint64_t> read;
  };

  static constexpr std::uint64_t first_few = 4;
  /// A kernel matters with a twenty-fifth of the time of all, once they have run long enough to
  /// tell.
  static constexpr std::uint64_t rarest = 25;
  static constexpr std::uint64_t enough_ns = 20'000'000;
  /// Readings may take this long, and as long again as the program itself has run.
  static constexpr std::uint64_t free_ns = 700'000'000;

  std::uint64_t began_;
  std::map<std::string, Kernel> kernels_;
  std::uint64_t all_ns_ = 0;
  std::uint64_t readings_ = 0;
  std::uint64_t reading_ns_ = 0;
};

}  // namespace sonde::gpu
