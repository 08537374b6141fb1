#pragma once

#include "model/summary.hpp"

namespace sonde::output {

/// The bytes from rank to rank: a matrix for up to 16 ranks, and beyond that the heaviest pairs.
std::string matrix_table(const model::Summary& summary);

}  // namespace sonde::output
