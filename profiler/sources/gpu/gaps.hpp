// Goes through a GPU's work in the order of time, to find when it was idle and what ran at once.
// A gap is measured on the GPU's clock and then laid before the launch that ended it, on the
// host's, so the two clocks need not agree.
#pragma once

#include <span>

#include "core/recorder.hpp"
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
    Totals* totals;  ///< gets the idle, overlapping and narrow time, at the latest in settle()
    std::vector<core::LongHostVisit> long_visits;
  };

  void add(Work work) {
    waiting_.push_back(std::move(work));
    constexpr std::size_t window = std::size_t{1} << 14U;  // work may come this many records late
    if (waiting_.size() >= 2 * window) keep_latest(window);
  }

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
  static std::uint64_t less(std::uint64_t a, std::uint64_t b) { return a > b ? a - b : 0; }

  static void count_narrow(const Work& work, int times) {
    work.totals->narrow += times;
    work.totals->narrow_ns += times * (work.end_ns - work.start_ns);
    work.totals->narrow_blocks += times * work.narrow_blocks;
  }

  struct Device {
    std::uint64_t reached = 0;  ///< the latest start so far
    std::uint64_t busy_until = 0;
    std::uint64_t kernels_until = 0;
    std::uint64_t copies_until = 0;
    std::optional<Work> narrow;  ///< the last kernel, if it has been counted as narrow
  };

  void keep_latest(std::size_t count) {
    if (!std::ranges::is_sorted(waiting_, {}, &Work::start_ns))
      std::ranges::sort(waiting_, {}, &Work::start_ns);
    const std::span due = std::span(waiting_).first(waiting_.size() - count);
    for (const Work& work : due) take(work);
    waiting_.erase(waiting_.begin(), waiting_.begin() + std::ssize(due));
  }

  void take(const Work& work) {
    Device& device = devices_[work.device];
    if (work.start_ns < device.reached) {
      late_ns_ += work.end_ns - work.start_ns;
      return;
    }
    const std::uint64_t gap = device.busy_until == 0 ? 0 : less(work.start_ns, device.busy_until);
    std::uint64_t unexplained = gap;
    for (const core::LongHostVisit& visit : work.long_visits) {
      const std::uint64_t idle =
          std::min(less(std::min(visit.began_ns, gap), visit.ended_ns), unexplained);
      if (idle > 0) idle_ns_by_path_[visit.path] += idle;
      unexplained -= idle;
    }
    idle_ns_ += gap;
    work.totals->idle_before_ns += unexplained;
    device.reached = work.start_ns;
    device.busy_until = std::max(device.busy_until, work.end_ns);
    if (work.kind == Kind::memset) return;

    const bool is_kernel = work.kind == Kind::kernel;
    std::uint64_t& own_until = is_kernel ? device.kernels_until : device.copies_until;
    const std::uint64_t other_until = is_kernel ? device.copies_until : device.kernels_until;
    work.totals->overlap_ns +=
        less(std::min(work.end_ns, other_until), std::max(work.start_ns, own_until));
    if (is_kernel && device.narrow &&
        2 * work.start_ns < device.narrow->start_ns + device.narrow->end_ns) {
      count_narrow(*device.narrow, -1);  // another kernel ran beside it for most of its time
    }
    if (is_kernel) device.narrow.reset();
    if (work.narrow_blocks > 0 && own_until <= work.start_ns)
      count_narrow(device.narrow.emplace(work), 1);
    own_until = std::max(own_until, work.end_ns);
  }

  std::vector<Work> waiting_;
  std::map<std::uint32_t, Device> devices_;
  std::map<core::PathId, std::uint64_t> idle_ns_by_path_;
  std::uint64_t idle_ns_ = 0;
  std::uint64_t late_ns_ = 0;
  bool is_given_up_ = false;
};

}  // namespace sonde::gpu
