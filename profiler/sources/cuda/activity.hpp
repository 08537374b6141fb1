// CUPTI's activity API: its buffers, and their records decoded into plain ones.
#pragma once

#include <cupti.h>

#include "sources/cuda/attribution.hpp"

namespace sonde::cuda {

/// From now on kernels, copies and memsets reach `attribution`, on a thread of CUPTI's.
CUptiResult start_activity_records(Attribution& attribution);

enum class Flush {
  finished,    ///< buffers with a record of unfinished work stay behind
  everything,  ///< records of unfinished work come without times
};

void flush_activity_records(Flush what);

}  // namespace sonde::cuda
