// The parameters of the multipole lookups of RSBench (Tramm, Siegel, Forget and Josey, EASC 2014).
#pragma once

#include <optional>

#include "miniapps/lookup/materials.hpp"
#include "miniapps/lookup/workload.hpp"

namespace rsbench {

using namespace lookup;

struct Problem {
  int nuclides = large_nuclides;
  int poles = 1000;   ///< for each nuclide, on average
  int windows = 100;  ///< likewise
  bool has_doppler = true;

  bool operator==(const Problem&) const = default;
};

/// The checksum that RSBench 13 gives, if it is on record.
std::optional<std::uint64_t> known_checksum(const Problem& problem, const Workload& work);

}  // namespace rsbench
