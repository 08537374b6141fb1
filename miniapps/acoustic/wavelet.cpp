#include "miniapps/acoustic/wavelet.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>

namespace acoustic {

using std::numbers::pi;

double Wavelet::at(double time) const {
  if (points.empty()) {
    const double kilohertz = frequency / 1000;
    const double phase = pi * kilohertz * (time - 1 / kilohertz);
    return (1 - 2 * phase * phase) * std::exp(-phase * phase);
  }
  if (time < points.front()[0] || time > points.back()[0]) return 0;
  const std::size_t last = points.size() - 1;
  const auto after =
      std::ranges::upper_bound(points, time, {}, [](auto point) { return point[0]; });
  const std::size_t n = std::min<std::size_t>(after - points.begin(), last) - 1;
  const auto slope = [&](std::size_t at) {
    const auto& left = points[std::max<std::size_t>(at, 1) - 1];
    const auto& right = points[std::min(at + 1, last)];
    return (right[1] - left[1]) / (right[0] - left[0]);
  };
  const double width = points[n + 1][0] - points[n][0];
  const double t = (time - points[n][0]) / width;
  const double rise = points[n + 1][1] - points[n][1];
  return points[n][1] + t * rise +
         t * (1 - t) * ((1 - t) * (slope(n) * width - rise) - t * (slope(n + 1) * width - rise));
}

double Wavelet::highest_frequency() const {
  if (points.empty()) return 2.5 * frequency;
  constexpr int count = 400;
  const double length = points.back()[0] - points.front()[0];
  const auto intervals = static_cast<double>(points.size() - 1);
  // From a quarter of a period in the wavelet's length to Nyquist's frequency, in kHz.
  const auto kilohertz = [&](int n) {
    return std::pow(2 * intervals, n / (count - 1.0)) / (4 * length);
  };
  std::vector<double> even(points.size());
  for (std::size_t n = 0; n < even.size(); ++n)
    even[n] = at(points.front()[0] + length * static_cast<double>(n) / intervals);
  std::vector<double> spectrum(count);
  for (int n = 0; n < count; ++n) {
    const std::complex<double> turn = std::polar(1.0, 2 * pi * kilohertz(n) * length / intervals);
    std::complex<double> sum;
    for (const double amplitude : even) sum = sum * turn + amplitude;
    spectrum[n] = std::abs(sum);
  }
  const double least = 0.0328 * std::ranges::max(spectrum);
  int n = count - 1;
  while (spectrum[n] < least) --n;
  return 1000 * kilohertz(n);
}

}  // namespace acoustic
