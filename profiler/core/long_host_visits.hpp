// The long visits that one thread has made since it last gave a GPU work. If the GPU then turns out
// to have been idle, the visits are what the GPU was waiting for.
#pragma once

#include <span>

#include "core/gpu_recorder.hpp"
#include "core/node.hpp"

namespace sonde::core {

/// Only the thread that holds the stack may call a function.
class LongHostVisits {
 public:
  /// Keeps the outermost visits, and of too many the longest.
  [[gnu::cold]] void note(const Node& node, Ticks end) noexcept {
    if (node.start <= last_launch_ || node.type.kind == FrameKind::gpu_call) return;
    while (count_ > 0 && visits_[count_ - 1].begin >= node.start) --count_;
    visits_[count_++] = {node.path, node.start, end};
    if (count_ < visits_.size()) return;
    auto* shortest =
        std::ranges::min_element(visits_, {}, [](const Visit& one) { return one.end - one.begin; });
    std::move(shortest + 1, visits_.end(), shortest);
    --count_;
  }

  std::vector<LongHostVisit> take(Ticks launch) {
    last_launch_ = launch;
    std::vector<LongHostVisit> long_visits;
    if (count_ == 0) return long_visits;
    const auto before = [launch, scale = Clock::ns_per_tick()](Ticks then) {
      return static_cast<std::uint64_t>(static_cast<double>(std::max<Ticks>(launch - then, 0)) *
                                        scale);
    };
    for (const Visit& visit : std::span(visits_).first(count_))
      long_visits.push_back({visit.path, before(visit.begin), before(visit.end)});
    count_ = 0;
    return long_visits;
  }

 private:
  struct Visit {
    PathId path;
    Ticks begin;
    Ticks end;
  };

  Ticks last_launch_ = 0;
  std::size_t count_ = 0;
  std::array<Visit, 16> visits_{};
};

}  // namespace sonde::core
