// The energy that the program's GPUs draw, from NVML.
#include <dlfcn.h>

#include <stdexcept>

#include "metrics/meters.hpp"
#include "support/loader.hpp"

namespace sonde::metrics {
namespace {

/// Whether the call succeeded. NVML comes with the driver, so it is loaded and never linked.
template <class... Arguments>
bool nvml(const char* name, Arguments... arguments) {
  static void* const library = support::open_library("libnvidia-ml.so.1", RTLD_LAZY | RTLD_LOCAL);
  void* function = library != nullptr ? support::find_symbol(library, name) : nullptr;
  return function != nullptr &&
         reinterpret_cast<int (*)(Arguments...)>(function)(arguments...) == 0;
}

double joules(std::span<const std::string> gpus) {
  double sum = 0;
  for (const std::string& bus_id : gpus) {
    static const bool has_started = nvml("nvmlInit_v2");
    if (!has_started) throw std::runtime_error("NVML (libnvidia-ml.so.1) did not start");
    void* gpu = nullptr;
    unsigned long long millijoules = 0;
    if (!nvml("nvmlDeviceGetHandleByPciBusId_v2", bus_id.c_str(), &gpu) ||
        !nvml("nvmlDeviceGetTotalEnergyConsumption", gpu, &millijoules))
      throw std::runtime_error("NVML has no energy meter for this GPU");
    sum += static_cast<double>(millijoules) / 1000;
  }
  return sum;
}

}  // namespace

Meter gpu_energy() {
  // The GPU's meter moves ten times a second, which says little of a short region.
  return {
      {.name = "gpu_joules", .title = "GPU Joules", .unit = "J", .decimals = 1, .least_ns = 5e8},
      {.name = "gpu_energy", .failure = "The GPU's energy was not measured", .needs = "cuda"},
      "cuda.energy",
      "Joules that the GPU used in regions of half a second or more",
      std::chrono::milliseconds(100),
      joules};
}

}  // namespace sonde::metrics
