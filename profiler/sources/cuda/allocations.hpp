// The GPU memory that the program holds, from the driver calls that allocate, map and free it.
#pragma once

#include <cupti.h>

#include <mutex>
#include <string_view>

#include "sources/cuda/ledger.hpp"

namespace sonde::cuda {

/// Thread-safe. It tells the core of every change.
class Allocations {
 public:
  /// At the exit of a driver call that succeeded, and was not captured into a graph.
  void note(std::string_view call, const CUpti_CallbackData& info);
  void replay(std::span<const MemoryNode> nodes);
  void forget(CUcontext context);

 private:
  std::mutex mutex_;
  Ledger ledger_;
};

}  // namespace sonde::cuda
