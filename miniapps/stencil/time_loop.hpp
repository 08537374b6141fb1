// Timed runs of a simulation, with its snapshots and checkpoints.
#pragma once

#include "miniapps/common/timing.hpp"
#include "miniapps/stencil/options.hpp"
#include "miniapps/stencil/output.hpp"

namespace stencil {

struct Timed {
  miniapp::Timing timing;    ///< of the steps alone, on the slowest rank
  std::uint64_t steps = 0;   ///< in each run; fewer than all after a restart
  std::uint64_t passes = 0;  ///< over the grid, which those took
};

/// Runs from the start, or from --restart, until `steps` are done. Of repeated runs only the last
/// writes files. `output` may be null. `finish_output` is called before the last checkpoint.
Timed run_time_loop(Simulation& simulation, std::uint64_t steps, const Options& options,
                    Output* output, const std::function<void()>& finish_output);

}  // namespace stencil
