// A GPU can sample its warps or its counters, but not both at once, and a change holds the program
// up for a tenth of a second. So warps are sampled all the time, except that the counters get one
// short turn whenever kernels that lack them have become important.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <string>
#include <utility>

namespace sonde::gpu {

enum class Turn : std::uint8_t { none, stalls, counters };

/// The plan is looked at only before some launches, once the GPU has finished its work. Not
/// thread-safe.
class TurnPlan {
 public:
  /// Before each launch of a kernel or a graph, which `code` identifies. Whether to look now.
  bool is_due(const void* code, const void* stream) {
    constexpr std::size_t most_codes = 1U << 14U;
    has_streams_ |= stream != std::exchange(last_stream_, stream) && !launches_.empty();
    if (launches_.size() == most_codes) launches_.clear();
    // Waiting for the GPU parts launches that would have overlapped, so let that be a small share.
    const std::uint64_t first_look = has_streams_ ? 16 : 2;
    if (++launches_[code] == first_look && turn_ != Turn::counters) left_ = pace_ = 1;
    if (left_ == 0 || --left_ > 0) return false;
    left_ = pace_ = std::max(2 * pace_, first_look);
    return true;
  }

  void ran(const std::string& kernel, double ns) {
    Kernel& its = kernels_[kernel];
    its.launches += 1;
    its.ns += ns;
    its.is_recent = true;
    its.has_counters |= turn_ == Turn::counters;
    turn_ns_ += ns;
  }

  /// `may_pause` says whether there is time left for a change there and back.
  [[nodiscard]] Turn next(bool may_pause) {
    double lacking_ns = 0;
    for (auto& [name, kernel] : kernels_) {
      if (std::exchange(kernel.is_recent, false) && !kernel.has_counters &&
          kernel.ns >= least_mean_ns * kernel.launches)
        lacking_ns += kernel.ns;
    }
    if (turn_ == Turn::counters) return turn_ns_ >= counters_ns ? Turn::stalls : Turn::counters;
    return may_pause && lacking_ns >= stalls_ns ? Turn::counters : Turn::stalls;
  }

  void begin(Turn turn) {
    turn_ = turn;
    turn_ns_ = 0;
  }
  [[nodiscard]] Turn turn() const { return turn_; }

 private:
  // The time that kernels run in each turn, at least.
  static constexpr double stalls_ns = 30e6;
  static constexpr double counters_ns = 80e6;
  /// Counters say little of shorter kernels.
  static constexpr double least_mean_ns = 15e3;

  struct Kernel {
    double launches = 0;
    double ns = 0;
    bool is_recent = false;  ///< it has run since the last look
    bool has_counters = false;
  };

  Turn turn_ = Turn::none;
  double turn_ns_ = 0;
  std::map<std::string, Kernel, std::less<>> kernels_;

  std::map<const void*, std::uint64_t> launches_;
  const void* last_stream_ = nullptr;
  bool has_streams_ = false;
  std::uint64_t pace_ = 0;  ///< launches from one look to the next, which doubles each time
  std::uint64_t left_ = 0;
};

}  // namespace sonde::gpu
