// Counters are read for the whole GPU, interval by interval. An interval counts for a kernel if
// hardly anything else ran in it.
#pragma once

#include <algorithm>
#include <deque>
#include <vector>

#include "model/insides.hpp"

namespace sonde::gpu {

/// Its `sampled_ns` is not set.
struct Reading {
  std::uint64_t start_ns = 0;
  std::uint64_t end_ns = 0;
  model::inside::Counters counters{};
};

/// Not thread-safe.
class CounterJoin {
 public:
  /// `kernel` gets the counters; it is null for a copy or a memset.
  void add_work(std::uint64_t start_ns, std::uint64_t end_ns, model::inside::Kernel* kernel) {
    constexpr std::size_t most_work = 1U << 17U;
    work_.push_back({start_ns, end_ns, kernel});
    if (work_.size() >= most_work) settle(work_[most_work / 2].start_ns);
  }

  /// Readings come in order, and usually before the records of their work.
  void add_reading(const Reading& reading) {
    constexpr std::size_t most_readings = 1U << 15U;
    if (reading.start_ns >= settled_until_) readings_.push_back(reading);
    if (readings_.size() >= most_readings) settle(readings_[most_readings / 2].end_ns);
  }

  /// All work that began before that time has been added, and so have the readings.
  void settle(std::uint64_t until_ns) {
    std::ranges::sort(work_, {}, &Work::start_ns);
    std::vector<Work> running;
    auto next = work_.begin();
    for (; !readings_.empty() && readings_.front().end_ns <= until_ns; readings_.pop_front()) {
      const Reading& reading = readings_.front();
      for (; next != work_.end() && next->start_ns < reading.end_ns; ++next)
        running.push_back(*next);
      std::erase_if(running, [&](const Work& one) { return one.end_ns <= reading.start_ns; });
      charge(reading, running);
    }
    settled_until_ = readings_.empty() ? until_ns : std::min(until_ns, readings_.front().start_ns);
    std::erase_if(work_, [&](const Work& one) { return one.end_ns <= settled_until_; });
  }

 private:
  struct Work {
    std::uint64_t start_ns;
    std::uint64_t end_ns;
    model::inside::Kernel* kernel;
  };

  static void charge(const Reading& reading, const std::vector<Work>& running) {
    namespace inside = model::inside;
    std::map<inside::Kernel*, double> times;
    double all_ns = 0;
    double busy_ns = 0;
    std::uint64_t reached = reading.start_ns;
    for (const Work& one : running) {
      const std::uint64_t end = std::min(one.end_ns, reading.end_ns);
      const auto ns = static_cast<double>(end - std::max(one.start_ns, reading.start_ns));
      times[one.kernel] += ns;
      all_ns += ns;
      busy_ns += static_cast<double>(end - std::min(end, std::max(one.start_ns, reached)));
      reached = std::max(reached, end);
    }
    for (const auto& [kernel, ns] : times) {
      if (kernel == nullptr) continue;
      if (ns < 0.95 * all_ns) {
        (all_ns > 1.1 * busy_ns ? kernel->overlapped_ns : kernel->mixed_ns) += ns;
        continue;
      }
      inside::Counters counters = reading.counters;
      counters[inside::sampled_ns] = busy_ns;
      counters[inside::cycles] *= busy_ns / static_cast<double>(reading.end_ns - reading.start_ns);
      *kernel += {.counters = counters};
    }
  }

  std::vector<Work> work_;
  std::deque<Reading> readings_;
  std::uint64_t settled_until_ = 0;
};

}  // namespace sonde::gpu
