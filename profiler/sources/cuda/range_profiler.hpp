// CUPTI's range profiler, for one kernel at a time.
#pragma once

#include <cuda.h>

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

struct CUpti_RangeProfiler_Object;
struct CUpti_Profiler_Host_Object;

namespace sonde::cuda {

struct KernelCounts {
  double ns;
  double dram_bytes;
  double fp32_flops;
  double fp64_flops;
};

/// For the contexts of one GPU. Every function throws std::runtime_error with the reason, in words
/// for the user.
class RangeProfiler {
 public:
  /// Why there can be none, as far as is known without a GPU; empty if there can.
  static std::string problem();

  RangeProfiler(CUcontext context, CUdevice device);

  /// The next kernel of the context runs several times over, alone, and from the same memory.
  void begin(CUcontext context);
  /// Nothing if no kernel ran.
  std::optional<KernelCounts> end();

 private:
  CUpti_Profiler_Host_Object* host_ = nullptr;
  CUpti_RangeProfiler_Object* profiler_ = nullptr;
  std::vector<std::uint8_t> configuration_;
  std::vector<std::uint8_t> counts_;
};

}  // namespace sonde::cuda
