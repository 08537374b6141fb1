// One rank's share of a grid.
#pragma once

#include "miniapps/stencil/grid.hpp"

namespace stencil {

constexpr int nobody = -1;

struct Domain {
  Index3 grid{};   ///< the sides of the whole grid
  Index3 ranks{};  ///< along each axis
  Index3 place{};  ///< of this rank among them
  Box owned;       ///< in the indices of the whole grid

  /// Whether this rank has the grid to itself.
  [[nodiscard]] bool is_whole() const { return ranks == Index3{1, 1, 1}; }

  /// The rank that lies `step` away, or nobody.
  [[nodiscard]] int neighbour(const Index3& step) const;

  /// `side` is -1 or 1.
  [[nodiscard]] bool has_neighbour(int axis, int side) const {
    return place[axis] + side >= 0 && place[axis] + side < ranks[axis];
  }

  /// The part of `box` that this rank owns, in its own indices.
  [[nodiscard]] Box share_of(const Box& box) const {
    return box.within(owned).seen_from(owned.low);
  }
};

/// Cuts the grid so that the cuts have the least area, and no piece is thinner than `thinnest`.
/// Lower ranks take the points that are left over. Throws BadInput if there are too many ranks.
Domain decompose(const Index3& grid, int thinnest, int rank, int ranks);

}  // namespace stencil
