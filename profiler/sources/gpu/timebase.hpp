// A program may give the tracing library a clock of its own, in any unit; PyTorch's counts the
// processor's cycles. A Timebase turns the times of records back into times of CLOCK_REALTIME.
#pragma once

#include <chrono>
#include <cmath>

#include "sources/gpu/record.hpp"

namespace sonde::gpu {

inline std::uint64_t realtime_ns() {
  return std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
}

struct Timebase {
  /// Both clocks at one moment.
  struct Reading {
    std::uint64_t ticks = 0;
    std::uint64_t ns = 0;
  };

  Reading since;  ///< when the library got the clock
  Reading now;    ///< after the records were made

  /// Work that was under way when the clock changed has meaningless times, and loses them.
  void convert(Record& record) const {
    const double ticks = difference(now.ticks, since.ticks);
    const double ns = difference(now.ns, since.ns);
    const auto after_change = [&](std::uint64_t time) {
      return difference(time, since.ticks) * ns / ticks;
    };
    constexpr double tolerance_ns = 100'000;
    if (record.has_times() && ticks > 0 && after_change(record.start_ns) > -tolerance_ns &&
        after_change(record.end_ns) < ns + tolerance_ns) {
      record.start_ns = since.ns + std::llround(after_change(record.start_ns));
      record.end_ns = since.ns + std::llround(after_change(record.end_ns));
    } else {
      record.start_ns = record.end_ns = 0;
    }
  }

 private:
  static double difference(std::uint64_t a, std::uint64_t b) {
    return static_cast<double>(static_cast<std::int64_t>(a - b));
  }
};

}  // namespace sonde::gpu
