#pragma once

#include "miniapps/xsbench/backend.hpp"
#include "miniapps/xsbench/strategies.hpp"

namespace xsbench {

/// The phases of variants 0 to 6 and of history mode. `data` is on the device; `probe` is read at
/// each launch.
std::unique_ptr<Phases> make_cuda_phases(const Setup& setup, const DataView& data,
                                         const Probe& probe);

}  // namespace xsbench
