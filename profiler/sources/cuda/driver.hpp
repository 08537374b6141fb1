// The little that the source needs of the CUDA driver, which is loaded and never linked, so that
// the library also loads on a machine without one.
#pragma once

#include <cuda.h>

#include <chrono>
#include <vector>

namespace sonde::cuda {

bool driver_is_installed();

// Only starting CUDA would tell for sure whether there is a GPU, and when to do that is the host's
// choice. These two are signs that there is none.

/// CUDA_VISIBLE_DEVICES hides every GPU.
bool devices_are_hidden();

/// There is no device file. They can appear as late as the first use of CUDA.
bool device_files_are_missing();

/// Waits until the contexts are idle, but no longer than `limit`: a kernel may never end, or may be
/// waiting for the very thread that calls this.
void wait_for(std::vector<CUcontext> contexts, std::chrono::seconds limit);

}  // namespace sonde::cuda
