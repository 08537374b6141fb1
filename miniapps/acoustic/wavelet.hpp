// The strength of the source over time. Times are in ms, and frequencies in Hz.
#pragma once

#include <array>
#include <vector>

namespace acoustic {

struct Wavelet {
  double frequency = 10;  ///< the peak of a Ricker wavelet, if there are no points
  std::vector<std::array<double, 2>> points;  ///< a time and an amplitude each, in rising time

  /// Between points it is a cubic, and beyond them zero.
  [[nodiscard]] double at(double time) const;

  /// Above this, the spectrum stays under the 3% of its peak that a Ricker wavelet has at 2.5 times
  /// its frequency.
  [[nodiscard]] double highest_frequency() const;

  bool operator==(const Wavelet&) const = default;
};

}  // namespace acoustic
