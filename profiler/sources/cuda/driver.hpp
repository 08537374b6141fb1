// Calls of the CUDA driver, which is loaded and never linked, so that the source also loads on a
// machine without a driver. Any thread may call each function.
#pragma once

#include <cuda.h>
#include <dlfcn.h>

#include <utility>

#include "support/loader.hpp"

namespace sonde::cuda {

/// Set on a thread whose calls of CUDA are the profiler's own.
inline thread_local bool is_own_thread = false;

/// Sets is_own_thread for a scope.
class OwnCalls {
 public:
  OwnCalls() = default;
  OwnCalls(const OwnCalls&) = delete;
  OwnCalls& operator=(const OwnCalls&) = delete;
  ~OwnCalls() { is_own_thread = was_own_; }

 private:
  bool was_own_ = std::exchange(is_own_thread, true);
};

/// Null if no driver is installed.
inline void* driver_library() {
  static void* const handle = support::open_library("libcuda.so.1", RTLD_LAZY | RTLD_LOCAL);
  return handle;
}

/// Null if the driver lacks the function.
template <class... Arguments>
auto* driver_function(const char* name) {
  void* found =
      driver_library() != nullptr ? support::find_symbol(driver_library(), name) : nullptr;
  return reinterpret_cast<CUresult (*)(Arguments...)>(found);
}

template <class... Arguments>
CUresult call_driver(const char* name, Arguments... arguments) {
  auto* function = driver_function<Arguments...>(name);
  return function != nullptr ? function(arguments...) : CUDA_ERROR_NOT_FOUND;
}

/// 0 if the driver does not tell.
inline int attribute_of(CUdevice device, CUdevice_attribute attribute) {
  int value = 0;
  call_driver("cuDeviceGetAttribute", &value, attribute, device);
  return value;
}

/// Makes the context current on this thread, and waits until the context is idle.
inline void synchronise(void* context) {
  const OwnCalls own;
  if (call_driver("cuCtxSetCurrent", static_cast<CUcontext>(context)) == CUDA_SUCCESS)
    call_driver("cuCtxSynchronize");
}

}  // namespace sonde::cuda
