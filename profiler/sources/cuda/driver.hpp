// The little that the source needs of the CUDA driver, which is loaded and never linked, so that
// the library also loads on a machine without one.
#pragma once

#include <cuda.h>

#include <string>

namespace sonde::cuda {

bool driver_is_installed();

// Only starting CUDA would tell for sure whether there is a GPU, and when to do that is the host's
// choice. These two are signs that there is none.

/// CUDA_VISIBLE_DEVICES hides every GPU.
bool devices_are_hidden();

/// There is no device file. They can appear as late as the first use of CUDA.
bool device_files_are_missing();

/// Set on a thread whose calls of CUDA are the profiler's own.
inline thread_local bool is_own_thread = false;

struct Gpu {
  std::string name;
  std::string bus_id;
  int multiprocessors = 0;
};

/// Asks the driver, which must have started.
Gpu look_at(unsigned device);

/// Of a GPU that has been looked at, and otherwise 0. It calls nothing.
unsigned multiprocessors_of(unsigned device);

/// Makes the context current on this thread, and waits until it is idle.
void synchronise(CUcontext context);

}  // namespace sonde::cuda
