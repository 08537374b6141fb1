// The vectorised lookups of variant 7, built for several instruction sets.
#pragma once

#include "miniapps/common/simd.hpp"
#include "miniapps/lookup/openmp/sorted.hpp"
#include "miniapps/xsbench/dataset.hpp"

namespace xsbench {

/// The summed scores of lookups in one material at rising energies, on the hash grid.
using Sweep = std::uint64_t (*)(const DataView& data, int material,
                                std::span<const double> energies, const Probe& probe);

/// Throws MissingResource if this processor lacks the instruction set that is asked for.
Sweep choose_sweep(miniapp::Simd simd);

}  // namespace xsbench
