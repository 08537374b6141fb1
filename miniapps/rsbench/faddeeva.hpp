// RSBench's stand-in for the Faddeeva function w(z). The constants, as rounded here, and the crude
// exponential are part of the problem: an accurate w gives other checksums.
#pragma once

#include <array>
#include <cmath>

#include "miniapps/rsbench/complex.hpp"

namespace rsbench::faddeeva {

/// From this |z| on, w = iz (a / (z^2 - b) + c / (z^2 - d)).
constexpr double far = 6;
constexpr double a = 0.51242422475476846;
constexpr double b = 0.27525512860841095;
constexpr double c = 0.051765358792987824;
constexpr double d = 2.7247448713915890;

/// Nearer, it is a series (Abrarov and Quine, 2011) with these terms.
struct Term {
  double weight;
  double root;
};
constexpr double series_factor = 81.24330;
constexpr int term_count = 10;

HOST_DEVICE constexpr std::array<Term, term_count> terms() {
  return {{{0.2758402, 9.869604},
           {0.2245740, 39.47842},
           {0.1594149, 88.82644},
           {0.09866577, 157.9137},
           {0.05324414, 246.7401},
           {0.02505215, 355.3058},
           {0.01027747, 483.6106},
           {0.003676164, 631.6547},
           {0.001146494, 799.4380},
           {0.0003117570, 986.9604}}};
}

/// (1 + x / 4096)^4096.
HOST_DEVICE double crude_exp(double x) {
  double power = 1 + x / 4096;
  for (int squaring = 0; squaring < 12; ++squaring) power *= power;
  return power;
}

HOST_DEVICE Complex series(Complex z) {
  const Complex wave = crude_exp(-12 * z.im) * Complex{std::cos(12 * z.re), std::sin(12 * z.re)};
  const Complex square = 144 * (z * z);
  Complex sum;
  UNROLL
  for (int n = 0; n < term_count; ++n) {
    const Term term = terms()[n];
    sum = sum + term.weight * ((n % 2 == 0 ? -1 : 1) * wave - 1) / (term.root - square);
  }
  return times_i((1 - wave) / (12 * z) + series_factor * (z * sum));
}

HOST_DEVICE Complex w(Complex z) {
  if (squared_modulus(z) < far * far) return series(z);
  const Complex square = z * z;
  return times_i(z * (a / (square - b) + c / (square - d)));
}

}  // namespace rsbench::faddeeva
