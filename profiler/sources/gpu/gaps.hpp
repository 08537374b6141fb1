// Goes through a GPU's work in the order of time, to find when it was idle and what ran at once.
// A gap is measured on the GPU's clock and then laid before the launch that ended it, on the
// host's, so the two clocks need not agree.
#pragma once

#include "core/gpu_recorder.hpp"
#include "sources/gpu/record.hpp"

namespace sonde::gpu {

/// Not thread-safe.
class Gaps {
 public:
  struct Work {
    std::uint64_t start_ns;
    std::uint64_t end_ns;
    std::uint32_t device;
    Kind kind;
    std::uint64_t narrow_blocks;
    Totals*
        totals;  ///< gets the idle, overlapping and narrow time, by the next settle() at the latest
    std::vector<core::LongHostVisit> long_visits;
  };

  void add(Work work);
  /// Takes in all work that is waiting.
  void settle() { keep_latest(0); }
  void give_up() { is_given_up_ = true; }

  /// The idle time of each path that kept the GPU waiting.
  [[nodiscard]] const std::map<core::PathId, std::uint64_t>& idle_ns_by_path() const {
    return idle_ns_by_path_;
  }
  /// False after give_up(), or if work came too late and may have filled a good part of the gaps.
  [[nodiscard]] bool is_reliable() const { return !is_given_up_ && late_ns_ * 20 <= idle_ns_; }

 private:
  struct Device {
    std::uint64_t reached = 0;  ///< the latest start so far
    std::uint64_t busy_until = 0;
    std::uint64_t kernels_until = 0;
    std::uint64_t copies_until = 0;
    std::optional<Work> narrow;  ///< the last kernel, if it has been counted as narrow
  };

  void keep_latest(std::size_t count);
  void take(const Work& work);

  std::vector<Work> waiting_;
  std::map<std::uint32_t, Device> devices_;
  std::map<core::PathId, std::uint64_t> idle_ns_by_path_;
  std::uint64_t idle_ns_ = 0;
  std::uint64_t late_ns_ = 0;
  bool is_given_up_ = false;
};

}  // namespace sonde::gpu
