// What a thread keeps in registers as it marches along x, in every tuned kernel for a GPU. When a
// plane arrives, the thread starts the Laplacian of its piece there from the neighbours in that
// plane and from the planes behind. It also adds the piece to the sums that it started in those
// planes, and so completes the one that is `Radius` planes back.
#pragma once

#include <cmath>

#include "miniapps/acoustic/physics.hpp"
#include "miniapps/stencil/piece.hpp"

namespace acoustic {

using stencil::Piece;

template <class Real, int Radius>
class PlaneQueue {
 public:
  static constexpr int width = Piece<Real>::width;
  static constexpr int rim = stencil::divide_up(Radius, width);  ///< the halo along z, in pieces

  /// First for each plane: the thread's own piece of it.
  HOST_DEVICE void add(const Weights<Real>& weights, const Piece<Real>& ahead) {
    UNROLL
    for (int m = 0; m < Radius * width; ++m) {
      Real& sum = sums_[m / width].at[m % width];
      sum = std::fma(weights[m / width + 1], weights.x_scale * ahead.at[m % width], sum);
    }
  }

  // Then, of the plane that is complete:
  [[nodiscard]] HOST_DEVICE const Piece<Real>& centre() const { return behind_[Radius - 1]; }
  [[nodiscard]] HOST_DEVICE const Piece<Real>& laplacian() const { return sums_[Radius - 1]; }

  /// Last. `near(rows, pieces)` reads the plane that has arrived, so far from the thread's piece.
  template <class Near>
  HOST_DEVICE void start(const Weights<Real>& weights, Near near) {
    std::array<Piece<Real>, 2 * rim + 1> row;
    UNROLL
    for (int n = 0; n <= 2 * rim; ++n) row[n] = near(0, n - rim);
    const auto along_z = [&](int k) {
      return row[(rim * width + k) / width].at[(rim * width + k) % width];
    };

    Piece<Real> sum;
    UNROLL
    for (int e = 0; e < width; ++e) sum.at[e] = weights[0] * along_z(e);
    UNROLL
    for (int r = 1; r <= Radius; ++r) {
      const Piece<Real> left = near(-r, 0);
      const Piece<Real> right = near(r, 0);
      UNROLL
      for (int e = 0; e < width; ++e) {
        const Real in_plane =
            std::fma(weights.y_scale, left.at[e] + right.at[e], along_z(e - r) + along_z(e + r));
        sum.at[e] = std::fma(weights[r], std::fma(weights.x_scale, behind_[r - 1].at[e], in_plane),
                             sum.at[e]);
      }
    }
    push(behind_, row[rim]);
    push(sums_, sum);
  }

  using Pieces = std::array<Piece<Real>, Radius>;  ///< [r - 1] is r planes back

  /// In a loop that is unrolled `Radius` times, this only renames registers.
  HOST_DEVICE static void push(Pieces& queue, const Piece<Real>& newest) {
    UNROLL
    for (int r = Radius - 1; r > 0; --r) queue[r] = queue[r - 1];
    queue[0] = newest;
  }

 private:
  Pieces behind_{};
  Pieces sums_{};
};

/// The damping of a thread's piece, but for the term of x.
template <class Real>
HOST_DEVICE Piece<Real> damping_yz_of(const std::array<const Real*, 3>& damping, int j, int k) {
  Piece<Real> sum;
  UNROLL
  for (int e = 0; e < sum.width; ++e) sum.at[e] = damping[1][j] + damping[2][k + e];
  return sum;
}

/// 1 / x, from a guess that is right to 12 bits or more.
HOST_DEVICE float refined(float x, float guess) {
  return std::fma(guess, std::fma(-x, guess, 1.0F), guess);
}

template <class Reciprocal, class Real>
HOST_DEVICE Piece<Real> advance_piece(Piece<Real> u, const Piece<Real>& before,
                                      const Piece<Real>& c, Real along_x,
                                      const Piece<Real>& damping_yz, const Piece<Real>& laplacian) {
  UNROLL
  for (int e = 0; e < u.width; ++e)
    u.at[e] = advance(u.at[e], before.at[e], c.at[e], along_x + damping_yz.at[e], laplacian.at[e],
                      Reciprocal());
  return u;
}

template <class Real>
HOST_DEVICE Piece<Real> correct_piece(Piece<Real> u, const Piece<Real>& c,
                                      const Piece<Real>& laplacian) {
  UNROLL
  for (int e = 0; e < u.width; ++e) u.at[e] = correct<Real>(u.at[e], c.at[e], laplacian.at[e]);
  return u;
}

}  // namespace acoustic
