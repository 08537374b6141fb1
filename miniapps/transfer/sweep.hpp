// Reading a curve of time against size.
#pragma once

#include <span>

namespace transfer {

struct Sample {
  double bytes;
  double seconds;

  [[nodiscard]] double rate() const { return bytes / seconds; }
};

struct Curve {
  double latency;  ///< the shortest time of any size
  double peak;     ///< bytes a second
  /// Where the rate first reaches half of the peak, by a straight line between the two samples.
  double half_bandwidth_bytes;
};

/// `samples` are by rising size.
Curve read_curve(std::span<const Sample> samples);

}  // namespace transfer
