// The names and sizes of the GPUs that the program uses.
#include "sources/cuda/source.hpp"

namespace sonde::cuda {
namespace {

/// By device. Written by the threads that call CUDA, and read by the thread that decodes records.
std::array<std::atomic<unsigned>, 256> multiprocessors;

}  // namespace

void describe_device(unsigned device) {
  const auto handle = static_cast<CUdevice>(device);
  const auto text_from = [&](const char* function) {
    std::array<char, 256> text{};
    call_driver(function, text.data(), static_cast<int>(text.size() - 1), handle);
    return std::string(text.data());
  };
  int count = 0;
  call_driver("cuDeviceGetAttribute", &count, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, handle);
  if (device < multiprocessors.size()) multiprocessors[device] = count;
  core::recorder().describe("gpu.name", text_from("cuDeviceGetName"));
  core::recorder().describe("gpu.multiprocessors", std::to_string(count));
  core::recorder().gpu().uses(text_from("cuDeviceGetPCIBusId"));
}

unsigned multiprocessors_of(unsigned device) {
  return device < multiprocessors.size() ? multiprocessors[device].load() : 0;
}

}  // namespace sonde::cuda
