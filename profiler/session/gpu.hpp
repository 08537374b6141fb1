// Reaching the CUDA source.
#pragma once

#include <memory>

#include "core/listeners.hpp"

namespace sonde::session {

/// Never null: the listener knows its problem. Under `sonde run` the source is loaded only once the
/// driver starts or CUPTI is there, so that most processes never load CUPTI, and PyTorch can load
/// its own first.
std::unique_ptr<core::GpuListener> open_gpu_listener();

void cuda_starts();

}  // namespace sonde::session
