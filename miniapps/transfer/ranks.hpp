// Latency and bandwidth between pairs of ranks, from and to the host's memory.
#pragma once

#include "miniapps/common/errors.hpp"
#include "miniapps/transfer/options.hpp"

namespace transfer {

/// All of `-m ranks`, once the options are parsed.
miniapp::ExitStatus run_between_ranks(const Options& options);

}  // namespace transfer
