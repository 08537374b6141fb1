// Loading the sources that have collectors.
#pragma once

#include <memory>

#include "core/collector.hpp"

namespace sonde::session {

/// Never null: a collector knows its problem. Under `sonde run` the GPU's source is loaded only
/// once the driver starts or CUPTI is there, so that most processes never load CUPTI, and PyTorch
/// can load its own first.
std::unique_ptr<core::Collector> open_collector(const model::Source& source);

/// Any thread may call this.
void gpu_driver_starts();

}  // namespace sonde::session
