// The little that the source needs of the CUDA driver, which is loaded and never linked, so that
// the library also loads on a machine without one.
#pragma once

#include <cuda.h>

#include <chrono>
#include <vector>

namespace sonde::cuda {

bool driver_is_installed();

/// True if CUDA has been started and has found no device. Does not start it.
bool driver_found_no_device();

/// Waits until the contexts are idle, but no longer than `limit`: a kernel may never end, or may be
/// waiting for the very thread that calls this.
void wait_for(std::vector<CUcontext> contexts, std::chrono::seconds limit);

}  // namespace sonde::cuda
