#include "sources/cuda/driver.hpp"

#include <dlfcn.h>
#include <glob.h>

#include <array>
#include <atomic>
#include <cstdlib>
#include <string_view>

namespace sonde::cuda {
namespace {

void* library() {
  static void* const handle = ::dlopen("libcuda.so.1", RTLD_LAZY | RTLD_LOCAL);
  return handle;
}

std::array<std::atomic<unsigned>, 256> multiprocessors;

}  // namespace

bool driver_is_installed() { return library() != nullptr; }

void* driver_function(const char* name) {
  return library() != nullptr ? ::dlsym(library(), name) : nullptr;
}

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

Gpu look_at(unsigned device) {
  const auto handle = static_cast<CUdevice>(device);
  const auto text_from = [&](const char* function) {
    std::array<char, 256> text{};
    call_driver(function, text.data(), static_cast<int>(text.size() - 1), handle);
    return std::string(text.data());
  };
  Gpu gpu{text_from("cuDeviceGetName"), text_from("cuDeviceGetPCIBusId")};
  call_driver("cuDeviceGetAttribute", &gpu.multiprocessors,
              CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, handle);
  if (device < multiprocessors.size()) multiprocessors[device] = gpu.multiprocessors;
  return gpu;
}

unsigned multiprocessors_of(unsigned device) {
  return device < multiprocessors.size() ? multiprocessors[device].load() : 0;
}

void synchronise(CUcontext context) {
  const OwnCalls own;
  if (call_driver("cuCtxSetCurrent", context) == CUDA_SUCCESS) call_driver("cuCtxSynchronize");
}

}  // namespace sonde::cuda
