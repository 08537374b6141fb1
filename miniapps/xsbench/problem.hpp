// The parameters of XSBench's data set.
#pragma once

#include <optional>

#include "miniapps/lookup/materials.hpp"
#include "miniapps/lookup/workload.hpp"

namespace xsbench {

using namespace lookup;

enum class Grid { unionized, nuclide, hash };

constexpr int default_points = 11303;
constexpr int xl_points = 238847;
constexpr int xxl_points = 501578;

struct Problem {
  int nuclides = large_nuclides;
  int points = default_points;  ///< per nuclide

  // The search index, which does not change the answer.
  Grid grid = Grid::unionized;
  int bins = 10'000;  ///< of the hash grid
};

/// The checksum that XSBench 20 gives, if it is on record.
std::optional<std::uint64_t> known_checksum(const Problem& problem, const Workload& work);

}  // namespace xsbench
