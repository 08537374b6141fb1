// Where the sources and the receivers are. Places are in metres.
#pragma once

#include "miniapps/acoustic/problem.hpp"
#include "miniapps/acoustic/spread.hpp"

namespace acoustic {

/// Devito's is in the middle of x and y, and one point down.
Point source_of(const Problem& problem, std::size_t shot);

/// Whether two places are the same but for rounding.
bool coincide(const Problem& problem, const Point& first, const Point& second);

/// Empty if a place lies among the physical points, and otherwise why it does not.
std::string why_outside(const Problem& problem, const Point& place);

/// The part of a place's spread that a rank owns. As in Devito, nodes beyond the grid are dropped.
template <class Real>
Spread<Real> spread_of(const Problem& problem, const stencil::Domain& domain, const Point& place);

/// Unless the receivers are listed, there is one on each of these nodes of the padded grid.
Box receiver_nodes(const Problem& problem);

/// A point (i, j, 0) for each receiver: the indices of its node, or its place in the list and 0.
Box receiver_numbers(const Problem& problem);

Point receiver_at(const Problem& problem, int i, int j);

}  // namespace acoustic
