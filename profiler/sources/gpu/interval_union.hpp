// The length of a union of intervals that arrive roughly in order, in bounded memory.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

namespace sonde::gpu {

/// Not thread-safe.
class IntervalUnion {
 public:
  /// The latest `kept` separate intervals can still be overlapped; older ones are only a sum.
  explicit IntervalUnion(std::size_t kept = std::size_t{1} << 16U) : kept_(kept) {}

  void add(std::uint64_t start, std::uint64_t end) {
    if (start < settled_until_) is_exact_ = false;
    recent_.emplace_back(start, end);
    if (recent_.size() >= 2 * kept_) settle();
  }

  /// Nothing if an interval came too late to tell what it overlaps.
  std::optional<std::uint64_t> length() {
    if (!is_exact_) return std::nullopt;
    join_overlaps();
    std::uint64_t sum = settled_;
    for (const auto& [start, end] : recent_) sum += end - start;
    return sum;
  }

 private:
  void join_overlaps() {
    std::ranges::sort(recent_);
    std::size_t joined = 0;
    for (const auto& interval : recent_) {
      if (joined > 0 && interval.first <= recent_[joined - 1].second) {
        recent_[joined - 1].second = std::max(recent_[joined - 1].second, interval.second);
      } else {
        recent_[joined++] = interval;
      }
    }
    recent_.resize(joined);
  }

  void settle() {
    join_overlaps();
    const auto first_kept = recent_.end() - static_cast<long>(std::min(kept_, recent_.size()));
    for (auto old = recent_.begin(); old != first_kept; ++old) {
      settled_ += old->second - old->first;
      settled_until_ = old->second;
    }
    recent_.erase(recent_.begin(), first_kept);
  }

  std::size_t kept_;
  std::vector<std::pair<std::uint64_t, std::uint64_t>> recent_;
  std::uint64_t settled_ = 0;
  std::uint64_t settled_until_ = 0;
  bool is_exact_ = true;
};

}  // namespace sonde::gpu
