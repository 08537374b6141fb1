// Variant 7, for the host and the device. Lookups are sorted by material and energy, so neighbours
// nearly always share a nuclide's window, and with it the loads and the branches. Every lookup
// still evaluates every pole of every nuclide at its own energy, in fp64. The rest is algebra:
// - w's two fractions go over one denominator, which leaves one reciprocal for a pole;
// - a window's poles are summed wave by wave, so each phase factor is applied once;
// - exp(2i atan t) is rational, and the remaining angle is at most 1: no arctangent, no reduction.
#pragma once

#include "miniapps/rsbench/physics.hpp"
#include "miniapps/rsbench/sorted_poles.hpp"

// A loop over neighbours: registers on the GPU, vectors on the CPU.
#ifdef __CUDACC__
#define EACH_LOOKUP UNROLL
#else
#define EACH_LOOKUP _Pragma("omp simd")
#endif

namespace rsbench {

/// Of a normal number, to about an ulp. The Kokkos variant divides, since it has no inline CUDA.
HOST_DEVICE double reciprocal(double x) {
#if defined(__CUDA_ARCH__) && !defined(SONDE_NO_INLINE_PTX)
  double guess;
  asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(guess) : "d"(x));
  const double error = fma(-x, guess, 1);  // below 2^-19, so its cube is below an ulp
  return fma(guess, fma(error, error, error), guess);
#else
  return 1 / x;
#endif
}

/// 1 - y / (n (n + 1)) * (1 - y / ((n + 2) (n + 3)) * ...): with y = x^2, that is cos x from n = 1
/// and sin(x) / x from n = 2. For |x| <= 1 the terms left out are below 2^-52.
template <int First>
HOST_DEVICE double taylor(double y) {
  constexpr int degree = 8;
  constexpr auto coefficients = [] {
    std::array<double, degree + 1> terms{1};
    for (int k = 0; k < degree; ++k)
      terms[k + 1] = -terms[k] / ((First + 2 * k) * (First + 2 * k + 1));
    return terms;
  }();
  double sum = coefficients[degree];
  UNROLL
  for (int k = degree - 1; k >= 0; --k) sum = sum * y + coefficients[k];
  return sum;
}

/// Re(sum * phase_factor(Wave, x)).
template <int Wave>
HOST_DEVICE double turned(double re, double im, double x) {
  const double square = x * x;
  Complex half{taylor<1>(square), x * taylor<2>(square)};  // times |direction|, it is exp(i phase)
  const Complex direction = phase_direction(Wave, x);
  if constexpr (Wave > 0) half = half * direction;
  const double result = re * (half.re * half.re - half.im * half.im) + im * (2 * half.re * half.im);
  return Wave > 0 ? result * reciprocal(squared_modulus(direction)) : result;
}

#ifdef __CUDACC__
__host__ __device__ __noinline__
#endif
    inline Complex
    near_shape(double re, double im, double energy) {
  return line_shape<true>({re, im}, energy, 0);
}

/// `Count` lookups in one material, at rising energies.
template <int Count, bool HasDoppler>
class Neighbours {
 public:
  using Each = std::array<double, Count>;

  HOST_DEVICE explicit Neighbours(const Each& energies) : energy_(energies) {
    EACH_LOOKUP
    for (int n = 0; n < Count; ++n) root_[n] = std::sqrt(energy_[n]);
  }

  HOST_DEVICE void add_material(const SortedView& data, int material) {
    const int first = material * data.max_list;
    const int end = first + data.list_sizes[material];
    for (int entry = first; entry < end; ++entry) {
      const Nuclide& nuclide = data.nuclides[data.list_nuclides[entry]];
      const int last = nuclide.window_of(energy_[Count - 1]);
      int window = nuclide.window_of(energy_[0]);
      const bool is_shared = window == last;
      while (window <= last) {
        Each weights;  // zero for lookups in other windows
        EACH_LOOKUP
        for (int n = 0; n < Count; ++n) weights[n] = data.concentrations[entry];
        const int next = is_shared ? last + 1 : pick(nuclide, window, last, weights);
        add_window(data, nuclide, data.windows[window], weights);
        window = next;
      }
    }
  }

  [[nodiscard]] HOST_DEVICE Channels xs(int n) const {
    return {sum_[0][n], sum_[1][n], sum_[2][n], sum_[3][n]};
  }

 private:
  /// Line shapes are computed without this factor, which is applied once for a window.
  static constexpr double shape_scale = HasDoppler ? 2 * (faddeeva::a + faddeeva::c) : 1;

  /// Residues times line shapes. The total is that of one wave, and still needs its phase.
  struct Sums {
    Each total_re{}, total_im{}, absorption{}, fission{};

    HOST_DEVICE void add(int n, const Residues& of, double re, double im) {
      total_re[n] = total_re[n] + of.total.re * re - of.total.im * im;
      total_im[n] = total_im[n] + of.total.re * im + of.total.im * re;
      absorption[n] = absorption[n] + of.absorption.re * re - of.absorption.im * im;
      fission[n] = fission[n] + of.fission.re * re - of.fission.im * im;
    }
  };

  /// Clears the weights of lookups outside `window`, and returns the next window that has one.
  HOST_DEVICE int pick(const Nuclide& nuclide, int window, int last, Each& weights) const {
    int next = last + 1;
    UNROLL
    for (int n = Count - 1; n >= 0; --n) {
      const int own = nuclide.window_of(energy_[n]);
      if (own != window) weights[n] = 0;
      if (own > window) next = own;
    }
    return next;
  }

  HOST_DEVICE void add_far_pole(const SortedPole pole, Sums& sums) const {
    const double y = pole.position.im;
    EACH_LOOKUP
    for (int n = 0; n < Count; ++n) {
      if constexpr (HasDoppler) {
        // With u = 2z = x - iy and s = u^2, w is shape_scale times i u (s - q) / ((s - 4b) (s -
        // 4d)).
        using namespace faddeeva;
        constexpr double q = 4 * (a * d + c * b) / (a + c);
        const double x = energy_[n] - pole.position.re;
        const double t_re = x * x - (y * y + 2 * (b + d));  // t = s - 2 (b + d)
        const double t_im = x * (-2 * y);
        const double below_re = t_re * t_re - (t_im * t_im + 4 * (d - b) * (d - b));
        const double below_im = t_re * (x * (-4 * y));
        const double m_re = t_re + (2 * (b + d) - q);
        const double above_re = y * m_re - x * t_im;
        const double above_im = x * m_re + y * t_im;
        const double scale = reciprocal(below_re * below_re + below_im * below_im);
        sums.add(n, pole.residues, (above_re * below_re + above_im * below_im) * scale,
                 (above_im * below_re - above_re * below_im) * scale);
      } else {
        const double x = pole.position.re - root_[n];
        const double scale = reciprocal(energy_[n] * (x * x + y * y));
        sums.add(n, pole.residues, y * scale, x * scale);
      }
    }
  }

  template <int Wave>
  HOST_DEVICE void add_wave(const SortedView& data, const Nuclide& nuclide,
                            const SortedWindow& window, Sums& sums, Each& total) const {
    constexpr int group = 2 * Wave;
    const int first = window.starts[group];
    const int first_near = window.starts[group + 1];
    const int end = window.starts[group + 2];
    if (first == end) return;
    sums.total_re = sums.total_im = {};
    NO_UNROLL
    for (int at = first; at < first_near; ++at) add_far_pole(data.poles[at], sums);
    NO_UNROLL
    for (int at = HasDoppler ? first_near : end; at < end; ++at) {
      const SortedPole& pole = data.poles[at];
      UNROLL
      for (int n = 0; n < Count; ++n) {
        const Complex shape =
            (1 / shape_scale) * near_shape(pole.position.re, pole.position.im, energy_[n]);
        sums.add(n, pole.residues, shape.re, shape.im);
      }
    }
    const double wave_number = nuclide.wave_numbers[Wave];
    EACH_LOOKUP
    for (int n = 0; n < Count; ++n) {
      total[n] += turned<Wave>(sums.total_re[n], sums.total_im[n], wave_number * root_[n]);
    }
  }

  HOST_DEVICE void add_window(const SortedView& data, const Nuclide& nuclide,
                              const SortedWindow& window, const Each& weights) {
    Sums sums;
    Each total{};
    add_wave<0>(data, nuclide, window, sums, total);
    add_wave<1>(data, nuclide, window, sums, total);
    add_wave<2>(data, nuclide, window, sums, total);
    add_wave<3>(data, nuclide, window, sums, total);
    const Background background = window.background;
    EACH_LOOKUP
    for (int n = 0; n < Count; ++n) {
      const double own_total = energy_[n] * background.total + shape_scale * total[n];
      const double absorption =
          energy_[n] * background.absorption + shape_scale * sums.absorption[n];
      sum_[0][n] += weights[n] * own_total;
      sum_[1][n] += weights[n] * absorption;
      sum_[2][n] += weights[n] * (energy_[n] * background.fission + shape_scale * sums.fission[n]);
      sum_[3][n] += weights[n] * (own_total - absorption);
    }
  }

  Each energy_;
  Each root_;
  std::array<Each, channel_count> sum_{};
};

}  // namespace rsbench
