// The source and the receivers. Boxes are in the indices of the padded grid.
#pragma once

#include "miniapps/acoustic/problem.hpp"

namespace acoustic {

/// In the middle of x and y: halfway between two nodes if their number is even.
double source_position(const Problem& problem, int axis);

/// The nodes that the source is spread over. They may reach beyond the grid.
Box source_nodes(const Problem& problem);

double source_weight(const Problem& problem, const Index3& node);

/// The source's strength in the step of that number: a Ricker wavelet of 10 Hz.
double wavelet(const Problem& problem, std::uint64_t step);

/// There is a receiver on each of these nodes.
Box receiver_nodes(const Problem& problem);

}  // namespace acoustic
