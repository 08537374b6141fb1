// The sums of the GPU work that one listener has heard.
#pragma once

#include <algorithm>
#include <cstdint>

#include "sources/gpu/gaps.hpp"
#include "sources/gpu/launch_table.hpp"
#include "sources/gpu/spreads.hpp"

namespace sonde::gpu {

/// The length of a union of intervals that arrive roughly in order, in bounded memory. Not
/// thread-safe.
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

/// What few launches have, and so is kept apart from the launch table.
struct LaunchExtras {
  std::vector<core::LongHostVisit> long_visits;
  std::optional<KernelCounts> counts;  ///< stand in for the times, which the record then lacks
};

struct Work : Totals {
  Spreads spreads;
};

/// Not thread-safe: Attribution's lock guards each accumulator.
struct GpuAccumulator {
  void add(core::PathId path, const Record& record, const LaunchExtras& extras,
           ParentOf parent_of) {
    Work& totals = work[path][record.activity];
    if (const auto& counts = extras.counts) {
      totals.spreads.add(record, counts->ns);
      totals.count += 1;
      totals.ns += counts->ns;
      totals.counted += 1;
      totals.counts.ns += counts->ns;
      totals.counts.dram_bytes += counts->dram_bytes;
      totals.counts.fp32_flops += counts->fp32_flops;
      totals.counts.fp64_flops += counts->fp64_flops;
      return gaps.give_up();
    }
    totals.spreads.add(record, record.has_times() ? std::optional(record.ns()) : std::nullopt);
    totals.count += record.count;
    totals.ns += record.ns();
    totals.bytes += record.bytes;
    if (!record.has_times()) {
      totals.untimed += record.count;
      invalid += 1;
      return;
    }
    gaps.add({record.start_ns, record.end_ns, record.device, record.activity.kind,
              record.narrow_blocks, &totals, extras.long_visits});
    for (; tracks_busy_time; path = parent_of(path)) {
      busy[path].add(record.start_ns, record.end_ns);
      if (path == core::root_path) break;
    }
  }

  /// The GPU may have run work that has no record, so its gaps are unknown from now on.
  void note_hidden_work(const char* omission) {
    omissions[omission] += 1;
    gaps.give_up();
  }

  [[nodiscard]] bool knows_gaps() const {
    return gaps.is_reliable() && dropped == 0 && overdue == 0;
  }

  std::map<core::PathId, std::map<Activity, Work>> work;
  bool tracks_busy_time = false;
  std::map<core::PathId, IntervalUnion> busy;  ///< the work at or below each path
  Gaps gaps;
  Totals pauses;  ///< of Sonde's, which nothing reads
  model::Omissions omissions;
  std::uint64_t dropped = 0;    ///< records that were never delivered
  std::uint64_t invalid = 0;    ///< records that count, but have no usable times
  std::uint64_t unmatched = 0;  ///< records whose launch is unknown
  std::uint64_t overdue = 0;    ///< launches that have no record; only a final read counts them
  bool is_tracing = false;
};

}  // namespace sonde::gpu
