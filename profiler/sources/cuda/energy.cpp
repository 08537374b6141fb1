#include "sources/cuda/energy.hpp"

#include <dlfcn.h>

#include <utility>

#include "core/recorder.hpp"
#include "support/quiet_thread.hpp"

namespace sonde::cuda {
namespace {

using namespace std::chrono_literals;

/// Whether it succeeded. NVML comes with the driver, so it is loaded and never linked.
template <class... Arguments>
bool nvml(const char* name, Arguments... arguments) {
  static void* const library = ::dlopen("libnvidia-ml.so.1", RTLD_LAZY | RTLD_LOCAL);
  void* function = library != nullptr ? ::dlsym(library, name) : nullptr;
  return function != nullptr &&
         reinterpret_cast<int (*)(Arguments...)>(function)(arguments...) == 0;
}

bool read_meter(void* gpu, unsigned long long& millijoules) {
  return nvml("nvmlDeviceGetTotalEnergyConsumption", gpu, &millijoules);
}

}  // namespace

void Energy::watch(const std::string& bus_id) {
  const std::scoped_lock lock(mutex_);
  if (is_stopped_) return;
  static const bool has_started = nvml("nvmlInit_v2");
  if (!has_started)
    return core::recorder().announce(model::need::gpu_energy,
                                     "NVML (libnvidia-ml.so.1) did not start");
  void* gpu = nullptr;
  unsigned long long now = 0;
  if (!nvml("nvmlDeviceGetHandleByPciBusId_v2", bus_id.c_str(), &gpu) || !read_meter(gpu, now)) {
    return core::recorder().announce(model::need::gpu_energy,
                                     "NVML has no energy meter for this GPU");
  }
  millijoules_.emplace(gpu, now);
  if (!thread_.joinable()) thread_ = support::quiet_thread([this] { run(); });
}

void Energy::stop() {
  std::unique_lock lock(mutex_);
  is_stopped_ = true;
  std::thread thread = std::move(thread_);
  lock.unlock();  // the thread takes the lock too
  if (thread.joinable()) thread.join();
}

double Energy::joules() {
  const std::scoped_lock lock(mutex_);
  double sum = 0;
  for (auto& [gpu, before] : millijoules_) {
    unsigned long long now = 0;
    if (read_meter(gpu, now) && now > before)
      sum += static_cast<double>(now - std::exchange(before, now)) / 1000;
  }
  return sum;
}

/// The meter moves ten times a second and takes milliseconds to read; where the program is costs
/// nothing.
void Energy::run() try {
  while (!is_stopped_) {
    std::array<core::PathId, 20> paths{};
    for (core::PathId& path : paths) {
      if (is_stopped_) return;
      std::this_thread::sleep_for(5ms);
      path = core::recorder().current_path();
    }
    const double share = joules() / paths.size();
    for (const core::PathId path : paths) attribution_.add_energy(path, share);
  }
} catch (const std::exception& error) {
  core::recorder().announce(model::need::gpu_energy, error.what());
}

}  // namespace sonde::cuda
