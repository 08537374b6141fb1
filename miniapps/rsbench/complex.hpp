// Complex numbers by the schoolbook formulas, for the host and the device.
#pragma once

#include "miniapps/common/portable.hpp"

namespace rsbench {

struct alignas(16) Complex {
  double re = 0;
  double im = 0;
};

HOST_DEVICE double squared_modulus(Complex z) { return z.re * z.re + z.im * z.im; }
HOST_DEVICE Complex conjugate(Complex z) { return {z.re, -z.im}; }
HOST_DEVICE Complex times_i(Complex z) { return {-z.im, z.re}; }

HOST_DEVICE Complex operator+(Complex a, Complex b) { return {a.re + b.re, a.im + b.im}; }
HOST_DEVICE Complex operator-(Complex a, double b) { return {a.re - b, a.im}; }
HOST_DEVICE Complex operator-(double a, Complex b) { return {a - b.re, -b.im}; }
HOST_DEVICE Complex operator*(double a, Complex b) { return {a * b.re, a * b.im}; }

HOST_DEVICE Complex operator*(Complex a, Complex b) {
  return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

HOST_DEVICE Complex operator/(double a, Complex b) {
  return (a / squared_modulus(b)) * conjugate(b);
}
HOST_DEVICE Complex operator/(Complex a, Complex b) { return a * (1 / b); }

}  // namespace rsbench
