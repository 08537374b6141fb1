// -m peers: copies from each GPU of a node to each other one.
#pragma once

#include "miniapps/transfer/experiment.hpp"

namespace transfer {

/// `gpus` has a backend for each, in CUDA's order. With --device, only that one is a source. Prints
/// the matrix, and completes the result.
void measure_peers(const Options& options, std::span<const std::unique_ptr<Backend>> gpus,
                   miniapp::Result& result);

}  // namespace transfer
