// CUPTI's activity API: its buffers, and their records decoded into plain ones.
#pragma once

#include <cupti.h>

#include "sources/cuda/attribution.hpp"

namespace sonde::cuda {

/// From now on kernels, copies and memsets reach `attribution`, on a thread of CUPTI's.
CUptiResult start_activity_records(Attribution& attribution);

/// A buffer comes back only once all its work has finished, so in a small one few records wait.
void use_small_buffers();

enum class Flush {
  finished,    ///< buffers with a record of unfinished work stay behind
  everything,  ///< records of unfinished work come without times, unless the program wants them
};

void flush_activity_records(Flush what);

}  // namespace sonde::cuda
