// The energy of whole GPUs, from NVML, shared out among the regions that the main thread was in.
#pragma once

#include <thread>

#include "sources/gpu/attribution.hpp"

namespace sonde::cuda {

/// Thread-safe. If NVML fails, it tells the core why.
class Energy {
 public:
  explicit Energy(gpu::Attribution& attribution) : attribution_(attribution) {}

  void watch(const std::string& bus_id);
  /// For good, before NVML is unloaded.
  void stop();

 private:
  void run();
  /// Since the last time.
  double joules();

  gpu::Attribution& attribution_;
  std::mutex mutex_;                                 ///< also for starting and stopping the thread
  std::map<void*, unsigned long long> millijoules_;  ///< by NVML's handle
  std::atomic<bool> is_stopped_{false};
  std::thread thread_;
};

}  // namespace sonde::cuda
