// Points, boxes of points, and how a rank's box lies in memory. The axes are x, y and z, with the
// indices i, j and k; z is the fastest in memory.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "miniapps/common/portable.hpp"

namespace stencil {

using Index3 = std::array<int, 3>;

/// The longest side of a grid. It keeps a plane's offsets in 32 bits.
constexpr int max_side = 40'000;

constexpr int round_down(int number, int unit) { return number - (number % unit + unit) % unit; }
constexpr int round_up(int number, int unit) { return round_down(number + unit - 1, unit); }
constexpr int divide_up(int number, int unit) { return (number + unit - 1) / unit; }

/// The points from `low` up to, but not including, `high`.
struct Box {
  Index3 low{};
  Index3 high{};

  [[nodiscard]] HOST_DEVICE int side(int axis) const {
    return high[axis] > low[axis] ? high[axis] - low[axis] : 0;
  }
  [[nodiscard]] Index3 sides() const { return {side(0), side(1), side(2)}; }
  [[nodiscard]] HOST_DEVICE std::int64_t points() const {
    return std::int64_t{side(0)} * side(1) * side(2);
  }
  [[nodiscard]] bool empty() const { return points() == 0; }

  [[nodiscard]] HOST_DEVICE bool contains(int i, int j, int k) const {
    return i >= low[0] && i < high[0] && j >= low[1] && j < high[1] && k >= low[2] && k < high[2];
  }

  /// The place of a point in an array that holds just this box.
  [[nodiscard]] HOST_DEVICE std::int64_t position(int i, int j, int k) const {
    return (std::int64_t{i - low[0]} * side(1) + (j - low[1])) * side(2) + (k - low[2]);
  }

  /// The inverse, for a box of fewer than 2^32 points.
  [[nodiscard]] HOST_DEVICE Index3 point(unsigned position) const {
    const unsigned row = position / side(2);
    return {low[0] + static_cast<int>(row / side(1)), low[1] + static_cast<int>(row % side(1)),
            low[2] + static_cast<int>(position % side(2))};
  }

  [[nodiscard]] Box grown(const Index3& by) const {
    return {{low[0] - by[0], low[1] - by[1], low[2] - by[2]},
            {high[0] + by[0], high[1] + by[1], high[2] + by[2]}};
  }
  [[nodiscard]] Box grown(int by) const { return grown({by, by, by}); }

  /// The same points, counted from `origin`.
  [[nodiscard]] Box seen_from(const Index3& origin) const {
    return {{low[0] - origin[0], low[1] - origin[1], low[2] - origin[2]},
            {high[0] - origin[0], high[1] - origin[1], high[2] - origin[2]}};
  }

  [[nodiscard]] Box within(Box other) const {
    for (int axis = 0; axis < 3; ++axis) {
      other.low[axis] = std::max(low[axis], other.low[axis]);
      other.high[axis] = std::min(high[axis], other.high[axis]);
    }
    return other;
  }

  /// This box with another range on one axis.
  [[nodiscard]] Box with(int axis, int from, int to) const {
    Box box = *this;
    box.low[axis] = from;
    box.high[axis] = to;
    return box;
  }

  /// One of `parts` nearly equal parts along an axis.
  [[nodiscard]] Box part(int axis, int number, int parts) const {
    return with(axis, low[axis] + side(axis) * number / parts,
                low[axis] + side(axis) * (number + 1) / parts);
  }

  bool operator==(const Box&) const = default;
};

/// A rank's points, from (0, 0, 0), with `halo` layers around them and some padding. A 2-D grid is
/// flat: it has one point along y, and no halo there.
struct Layout {
  Index3 sides{};
  int halo = 0;
  int row = 0;             ///< elements from one j to the next
  int rows = 0;            ///< in a plane
  std::int64_t plane = 0;  ///< elements from one i to the next

  [[nodiscard]] Box owned() const { return {{}, sides}; }
  [[nodiscard]] HOST_DEVICE bool is_flat() const { return rows == 1; }
  [[nodiscard]] HOST_DEVICE int halo_y() const { return is_flat() ? 0 : halo; }
  [[nodiscard]] Index3 halos() const { return {halo, halo_y(), halo}; }
  [[nodiscard]] int planes() const { return sides[0] + 2 * halo; }
  [[nodiscard]] std::size_t size() const { return planes() * plane; }

  /// From the point (0, 0, 0). Kernels are given a pointer to that point.
  [[nodiscard]] HOST_DEVICE std::int64_t offset(int i, int j, int k) const {
    return i * plane + (j * row + k);
  }

  [[nodiscard]] HOST_DEVICE std::int64_t offset(const Index3& point) const {
    return offset(point[0], point[1], point[2]);
  }

  /// From the start of the array.
  [[nodiscard]] HOST_DEVICE std::int64_t index(int i, int j, int k) const {
    return offset(i + halo, j + halo_y(), k + halo);
  }
};

/// Reads the field around a point, as the physics wants it.
template <class Real>
struct Around {
  const Real* point;
  std::int64_t plane;
  std::int64_t row;

  HOST_DEVICE Real operator()(int di, int dj, int dk) const {
    return point[di * plane + dj * row + dk];
  }
};

template <class Real>
HOST_DEVICE Around<Real> around(const Real* point, const Layout& layout) {
  return {point, layout.plane, layout.row};
}

}  // namespace stencil
