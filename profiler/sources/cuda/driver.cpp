#include "sources/cuda/driver.hpp"

#include <dlfcn.h>

#include <future>
#include <thread>

namespace sonde::cuda {
namespace {

void* library() {
  static void* const handle = ::dlopen("libcuda.so.1", RTLD_LAZY | RTLD_LOCAL);
  return handle;
}

template <class... Arguments>
CUresult call(const char* name, Arguments... arguments) {
  void* function = library() != nullptr ? ::dlsym(library(), name) : nullptr;
  if (function == nullptr) return CUDA_ERROR_NOT_FOUND;
  return reinterpret_cast<CUresult (*)(Arguments...)>(function)(arguments...);
}

}  // namespace

bool driver_is_installed() { return library() != nullptr; }

bool driver_found_no_device() {
  int count = 0;
  const CUresult result = call("cuDeviceGetCount", &count);
  return result == CUDA_ERROR_NO_DEVICE || (result == CUDA_SUCCESS && count == 0);
}

void wait_for(std::vector<CUcontext> contexts, std::chrono::seconds limit) {
  // On a thread of its own, which also leaves the caller's current context alone.
  std::packaged_task<void()> task([contexts = std::move(contexts)] {
    for (CUcontext context : contexts) {
      if (call("cuCtxSetCurrent", context) == CUDA_SUCCESS) call("cuCtxSynchronize");
    }
  });
  const std::future<void> done = task.get_future();
  std::thread waiter(std::move(task));
  if (done.wait_for(limit) == std::future_status::ready) {
    waiter.join();
  } else {
    waiter.detach();
  }
}

}  // namespace sonde::cuda
