// The changes that a user of `sonde whatif` names.
#pragma once

#include "waits/analyse.hpp"
#include "waits/fixes.hpp"

namespace sonde::waits {

/// Throws std::invalid_argument if the trace has nothing of the change's name.
void check(const Change& change, const Paths& paths);

/// The samples of a function that gets faster shrink with it.
void apply(const Change& change, const Window& window, Durations& durations);

}  // namespace sonde::waits
