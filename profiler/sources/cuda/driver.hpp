// The little that the source needs of the CUDA driver, which is loaded and never linked, so that
// the library also loads on a machine without one.
#pragma once

#include <cuda.h>

#include <string>
#include <utility>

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

/// Sets that for a while.
class OwnCalls {
 public:
  OwnCalls() = default;
  OwnCalls(const OwnCalls&) = delete;
  OwnCalls& operator=(const OwnCalls&) = delete;
  ~OwnCalls() { is_own_thread = was_own_; }

 private:
  bool was_own_ = std::exchange(is_own_thread, true);
};

/// Null if there is none of that name.
void* driver_function(const char* name);

template <class... Arguments>
CUresult call_driver(const char* name, Arguments... arguments) {
  void* function = driver_function(name);
  if (function == nullptr) return CUDA_ERROR_NOT_FOUND;
  return reinterpret_cast<CUresult (*)(Arguments...)>(function)(arguments...);
}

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
