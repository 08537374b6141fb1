// Samples with their times, in bounded memory.
#pragma once

#include <deque>
#include <map>
#include <memory_resource>

#include "core/collector.hpp"

namespace sonde::sampler {

/// Once there are too many, the short samples of each track give their time to a later one. So the
/// whole run stays covered, at a lower rate.
class ThinnedSamples {
 public:
  ThinnedSamples(std::size_t most, std::pmr::memory_resource* memory)
      : most_(most), kept_(memory), carried_ns_(memory) {}

  void add(core::TimedSample sample) {
    if (!is_kept(sample)) return;
    kept_.push_back(sample);
    if (kept_.size() < most_) return;
    while (kept_.size() > most_ / 4 * 3) thin();
  }

  [[nodiscard]] const std::pmr::deque<core::TimedSample>& kept() const { return kept_; }

 private:
  bool is_kept(core::TimedSample& sample) {
    if (sample.ns >= least_ns_) return true;
    std::uint64_t& carried_ns = carried_ns_[sample.track];
    carried_ns += sample.ns;
    if (carried_ns < least_ns_) return false;
    sample.ns = std::exchange(carried_ns, 0);
    return true;
  }

  void thin() {
    least_ns_ = 2 * std::max(least_ns_, std::ranges::min(kept_, {}, &core::TimedSample::ns).ns);
    auto end = kept_.begin();
    for (core::TimedSample sample : kept_) {
      if (is_kept(sample)) *end++ = sample;
    }
    kept_.erase(end, kept_.end());
  }

  std::size_t most_;
  std::uint64_t least_ns_ = 0;  ///< that a sample stands for
  std::pmr::deque<core::TimedSample> kept_;
  std::pmr::map<std::uint16_t, std::uint64_t> carried_ns_;  ///< by track
};

}  // namespace sonde::sampler
