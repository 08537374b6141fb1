// Checkpoints, which hold the whole grid's state and so suit any number of ranks. See
// docs/formats.md. Every rank makes every call.
#pragma once

#include "miniapps/stencil/simulation.hpp"

namespace stencil {

void save_checkpoint(const std::string& path, Simulation& simulation, std::uint64_t steps_done);

/// Returns the steps that it had done. Throws if it is damaged, is of another problem, or has gone
/// beyond `steps`.
std::uint64_t load_checkpoint(const std::string& path, Simulation& simulation, std::uint64_t steps);

}  // namespace stencil
