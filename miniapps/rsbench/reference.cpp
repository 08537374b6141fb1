#include "miniapps/rsbench/reference.hpp"

#include <complex>

#include "miniapps/rsbench/physics.hpp"

namespace rsbench {
namespace {

using Number = std::complex<double>;

constexpr Number i{0, 1};

Number number(Complex z) { return {z.re, z.im}; }
double size_of(Number z) { return std::abs(z.real()) + std::abs(z.imag()); }

struct Shape {
  Number value;
  double size;  ///< of its terms: those of the series cancel to about a ten-millionth
};

Shape broadened(Number z) {
  using namespace faddeeva;
  if (std::sqrt(std::norm(z)) >= far) {
    const Number value = i * z * (a / (z * z - b) + c / (z * z - d));
    return {value, size_of(value)};
  }
  const Number exponent = 12.0 * i * z;
  const Number wave = std::polar(std::pow(1 + exponent.real() / 4096, 4096), exponent.imag());
  Shape shape{i * (1.0 - wave) / (12.0 * z), (1 + size_of(wave)) / size_of(12.0 * z)};
  double sign = 1;
  for (const auto [weight, root] : terms()) {
    sign = -sign;
    const Number term =
        series_factor * i * z * weight * (sign * wave - 1.0) / (root - 144.0 * z * z);
    shape.value += term;
    shape.size += size_of(term);
  }
  return shape;
}

Shape at_zero_kelvin(Number position, double energy) {
  const Number value = i / (position - std::sqrt(energy)) / energy;
  return {value, size_of(value)};
}

std::array<Number, waves> phase_factors(const Nuclide& nuclide, double energy) {
  std::array<Number, waves> factors;
  for (int wave = 0; wave < waves; ++wave) {
    const double x = nuclide.wave_numbers[wave] * std::sqrt(energy);
    double phase = x;
    if (wave == 1) phase += std::atan(x);
    if (wave == 2) phase -= std::atan(3 * x / (3 - x * x));
    if (wave == 3) phase -= std::atan(x * (15 - x * x) / (15 - 6 * x * x));
    factors[wave] = std::polar(1.0, -2 * phase);
  }
  return factors;
}

Reference::Result evaluate(const DataView& data, bool has_doppler, Sample sample) {
  const double energy = sample.energy;
  Reference::Result result{{}, 1};
  for (int place = 0; place < data.list_sizes[sample.material]; ++place) {
    const int entry = sample.material * data.max_list + place;
    const double concentration = data.concentrations[entry];
    const Nuclide& nuclide = data.nuclides[data.list_nuclides[entry]];
    const int own =
        std::min(static_cast<int>(energy / (1.0 / nuclide.windows)), nuclide.windows - 1);
    const Window& window = data.windows[nuclide.first_window + own];
    const std::array<Number, waves> factors = phase_factors(nuclide, energy);
    std::array<double, channel_count> xs{energy * window.background.total,
                                         energy * window.background.absorption,
                                         energy * window.background.fission};
    for (const Pole& pole :
         std::span(data.poles + window.first_pole, data.poles + window.end_pole)) {
      const Number position = number(pole.position);
      const Shape shape =
          has_doppler ? broadened(0.5 * (energy - position)) : at_zero_kelvin(position, energy);
      const auto [total, absorption, fission] = pole.residues;
      xs[0] += (number(total) * (shape.value * factors[pole.wave])).real();
      xs[1] += (number(absorption) * shape.value).real();
      xs[2] += (number(fission) * shape.value).real();
      result.scale +=
          concentration * shape.size * std::max({total.re, absorption.re, fission.re, 1.0});
    }
    xs[3] = xs[0] - xs[1];
    for (int c = 0; c < channel_count; ++c) result.xs[c] += concentration * xs[c];
  }
  return result;
}

}  // namespace

Reference reference_for(const Dataset& data) {
  return {rules, channel_count, std::bind_front(evaluate, data.view(), data.problem.has_doppler)};
}

}  // namespace rsbench
