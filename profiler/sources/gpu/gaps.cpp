#include "sources/gpu/gaps.hpp"

#include <span>

namespace sonde::gpu {
namespace {

std::uint64_t less(std::uint64_t a, std::uint64_t b) { return a > b ? a - b : 0; }

void count_narrow(const Gaps::Work& work, int times) {
  work.totals->narrow += times;
  work.totals->narrow_ns += times * (work.end_ns - work.start_ns);
  work.totals->narrow_blocks += times * work.narrow_blocks;
}

}  // namespace

void Gaps::add(Work work) {
  waiting_.push_back(std::move(work));
  constexpr std::size_t window = std::size_t{1} << 14U;  // work may come this many records late
  if (waiting_.size() >= 2 * window) keep_latest(window);
}

void Gaps::keep_latest(std::size_t count) {
  if (!std::ranges::is_sorted(waiting_, {}, &Work::start_ns))
    std::ranges::sort(waiting_, {}, &Work::start_ns);
  const std::span due = std::span(waiting_).first(waiting_.size() - count);
  for (const Work& work : due) take(work);
  waiting_.erase(waiting_.begin(), waiting_.begin() + std::ssize(due));
}

void Gaps::take(const Work& work) {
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

}  // namespace sonde::gpu
