// Which points a rank trades with whom in each step, and which it can update meanwhile.
#pragma once

#include <vector>

#include "miniapps/stencil/domain.hpp"

namespace stencil {

enum class HaloMode { basic, diag, diag2, overlap, overlap2, full };

/// What a stencil reads around a point.
struct Footprint {
  int depth = 1;
  bool has_edges = false;  ///< points that are off along two axes at once
  bool is_flat = false;    ///< nothing along y, on a 2-D grid
};

/// A box of points, in the rank's own indices, and its place in the buffer for sending or
/// receiving.
struct Parcel {
  int peer = nobody;
  int tag = 0;
  Box box;
  std::size_t offset = 0;  ///< in elements
};

/// Messages that are under way together. Within each list, parcels follow each other in the buffer.
struct Round {
  std::vector<Parcel> sends;
  std::vector<Parcel> receives;
};

struct HaloPlan {
  HaloMode mode = HaloMode::basic;
  std::vector<Round> rounds;
  std::size_t buffer_size = 0;  ///< in elements, for each of sending and receiving

  // Together these cover the rank's points once. In the modes that overlap, the interior needs no
  // halo; in the others it is everything.
  std::vector<Box> interior;
  std::vector<Box> boundary;

  [[nodiscard]] bool overlaps() const { return mode >= HaloMode::overlap && !rounds.empty(); }
};

HaloPlan plan_halo(const Domain& domain, Footprint footprint, HaloMode mode);

}  // namespace stencil
