#include "miniapps/stencil/halo_plan.hpp"

namespace stencil {
namespace {

std::vector<Index3> directions(bool with_edges) {
  std::vector<Index3> steps;
  for (int axis = 0; axis < 3; ++axis) {
    for (const int side : {-1, 1}) steps.emplace_back()[axis] = side;
  }
  for (int axis = 0; with_edges && axis < 3; ++axis) {
    for (const int corner : {0, 1, 2, 3}) {
      Index3& step = steps.emplace_back();
      step[(axis + 1) % 3] = corner < 2 ? -1 : 1;
      step[(axis + 2) % 3] = corner % 2 == 0 ? -1 : 1;
    }
  }
  return steps;
}

/// The layers just inside the rank's points, or just outside, in the direction `step`.
Box layers(const Domain& domain, Footprint footprint, HaloMode mode, const Index3& step,
           bool are_inside) {
  const int depth = footprint.depth;
  Box box{{}, domain.owned.sides()};
  for (int axis = 0; axis < 3; ++axis) {
    if (step[axis] != 0) {
      const int face = step[axis] < 0 ? 0 : box.high[axis];
      const int from = (step[axis] > 0) == are_inside ? face - depth : face;
      box = box.with(axis, from, from + depth);
      continue;
    }
    if (axis == 1 && footprint.is_flat) continue;
    // Basic faces take the halo along, which passes the edges on. Beyond the grid there is nobody
    // to send an edge, though a free surface has values there; so they too go with the face.
    const auto takes_halo = [&](int side) {
      return mode == HaloMode::basic || (footprint.has_edges && !domain.has_neighbour(axis, side));
    };
    if (takes_halo(-1)) box.low[axis] -= depth;
    if (takes_halo(1)) box.high[axis] += depth;
  }
  return box;
}

void plan_rounds(const Domain& domain, Footprint footprint, HaloPlan& plan) {
  std::size_t sent = 0;
  std::size_t received = 0;
  int tag = 0;
  for (const Index3& out : directions(footprint.has_edges && plan.mode != HaloMode::basic)) {
    const Index3 in{-out[0], -out[1], -out[2]};
    const int to = domain.neighbour(out);
    const int from = domain.neighbour(in);
    ++tag;
    if (to == nobody && from == nobody) continue;
    if (plan.rounds.empty() || plan.mode <= HaloMode::diag) plan.rounds.emplace_back();
    if (to != nobody) {
      const Box box = layers(domain, footprint, plan.mode, out, true);
      plan.rounds.back().sends.push_back({to, tag, box, sent});
      sent += box.points();
    }
    if (from != nobody) {
      const Box box = layers(domain, footprint, plan.mode, in, false);
      plan.rounds.back().receives.push_back({from, tag, box, received});
      received += box.points();
    }
  }
  plan.buffer_size = std::max(sent, received);
}

/// Cuts the slabs that need the halo off `box`, and returns the rest.
Box peel_boundary(const Domain& domain, int depth, Box box, std::vector<Box>& slabs) {
  for (int axis = 0; axis < 3; ++axis) {
    const int side = box.high[axis];
    // Along z, cuts at multiples of 32 keep every row aligned and its cache lines wholly used.
    const int grain = axis == 2 && side >= 128 ? 32 : 1;
    const int from = domain.has_neighbour(axis, -1) ? round_up(depth, grain) : 0;
    const int to =
        domain.has_neighbour(axis, 1) ? std::max(from, round_down(side - depth, grain)) : side;
    for (const Box& slab : {box.with(axis, 0, from), box.with(axis, to, side)}) {
      if (!slab.empty()) slabs.push_back(slab);
    }
    box = box.with(axis, from, to);
  }
  return box;
}

}  // namespace

HaloPlan plan_halo(const Domain& domain, Footprint footprint, HaloMode mode) {
  HaloPlan plan;
  plan.mode = mode;
  plan_rounds(domain, footprint, plan);
  Box interior{{}, domain.owned.sides()};
  if (plan.overlaps()) interior = peel_boundary(domain, footprint.depth, interior, plan.boundary);

  // Each further block reads the planes at its ends again, so they should be thick.
  const int planes = interior.side(0);
  const int blocks = plan.overlaps() && mode == HaloMode::full ? std::clamp(planes / 64, 2, 8) : 1;
  for (int block = 0; block < blocks; ++block) {
    const Box part = interior.part(0, block, blocks);
    if (!part.empty()) plan.interior.push_back(part);
  }
  return plan;
}

}  // namespace stencil
