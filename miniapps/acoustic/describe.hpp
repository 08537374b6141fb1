// What acoustic says before a run.
#pragma once

#include "miniapps/acoustic/inputs.hpp"
#include "miniapps/acoustic/propagator.hpp"

namespace acoustic {

/// Prints the problem, the notes on its inputs, and what in it would give a misleading result.
void describe(const Job& job, const Inputs& inputs);

}  // namespace acoustic
