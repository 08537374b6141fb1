#include "miniapps/stencil/domain.hpp"

#include <fmt/format.h>

#include <optional>

#include "miniapps/common/errors.hpp"

namespace stencil {
namespace {

/// Nothing if a piece would be too thin.
std::optional<std::int64_t> area_of_cuts(const Index3& grid, const Index3& ranks, int thinnest) {
  std::int64_t area = 0;
  for (int axis = 0; axis < 3; ++axis) {
    if (ranks[axis] > 1 && grid[axis] / ranks[axis] < thinnest) return std::nullopt;
    area += std::int64_t{ranks[axis] - 1} * grid[(axis + 1) % 3] * grid[(axis + 2) % 3];
  }
  return area;
}

/// In a tie x is cut first, then y: their faces are the cheaper ones to pack.
Index3 arrange(const Index3& grid, int thinnest, int count) {
  Index3 best{};
  std::optional<std::int64_t> least;
  for (int z = 1; z <= count; ++z) {
    for (int y = 1; count % z == 0 && y <= count / z; ++y) {
      if (count / z % y != 0) continue;
      const Index3 ranks{count / z / y, y, z};
      const auto area = area_of_cuts(grid, ranks, thinnest);
      if (area && (!least || *area < *least)) {
        least = area;
        best = ranks;
      }
    }
  }
  if (least) return best;
  throw miniapp::BadInput(fmt::format(
      "a grid of {} points cannot be cut into {} pieces that are at least {} thick; use fewer "
      "ranks or a larger -d",
      fmt::join(grid, " x "), count, thinnest));
}

}  // namespace

int Domain::neighbour(const Index3& step) const {
  int rank = 0;
  for (int axis = 0; axis < 3; ++axis) {
    if (!has_neighbour(axis, step[axis])) return nobody;
    rank = rank * ranks[axis] + place[axis] + step[axis];
  }
  return rank;
}

Domain decompose(const Index3& grid, int thinnest, int rank, int ranks) {
  Domain domain{grid, arrange(grid, thinnest, ranks), {}, {}};
  for (int axis = 2; axis >= 0; --axis) {
    const int pieces = domain.ranks[axis];
    const auto start = [&](int piece) {
      return piece * (grid[axis] / pieces) + std::min(piece, grid[axis] % pieces);
    };
    domain.place[axis] = rank % pieces;
    domain.owned = domain.owned.with(axis, start(rank % pieces), start(rank % pieces + 1));
    rank /= pieces;
  }
  return domain;
}

}  // namespace stencil
