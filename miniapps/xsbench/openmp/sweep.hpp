// The vectorised lookups of variant 7, built for several instruction sets.
#pragma once

#include <span>

#include "miniapps/xsbench/probe.hpp"

namespace xsbench {

/// How many copies of the last energy must follow the energies of a sweep.
constexpr std::size_t sweep_padding = 32;

/// The summed scores of lookups in one material at rising energies, on the hash grid.
using Sweep = std::uint64_t (*)(const DataView& data, int material,
                                std::span<const double> energies, const Probe& probe);

/// Throws MissingResource if this processor lacks the instruction set that is asked for.
Sweep choose_sweep(Simd simd);

}  // namespace xsbench
