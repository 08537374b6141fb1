#include "sources/cuda/driver.hpp"

#include <dlfcn.h>
#include <glob.h>

#include <cstdlib>
#include <future>
#include <string_view>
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

bool devices_are_hidden() {
  const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
  if (visible == nullptr) return false;
  const std::string_view first(visible);  // the list ends at the first entry that is not valid
  return first.find_first_of("0123456789") != 0 && !first.starts_with("GPU-") &&
         !first.starts_with("MIG-");
}

bool device_files_are_missing() {
  glob_t found{};
  const int result = ::glob("/dev/{nvidia[0-9]*,dxg,nvgpu}", GLOB_BRACE, nullptr, &found);
  ::globfree(&found);
  return result == GLOB_NOMATCH;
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
