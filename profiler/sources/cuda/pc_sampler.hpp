// CUPTI's continuous PC sampling, of one context at a time.
#pragma once

#include <deque>
#include <mutex>

#include "model/caveats.hpp"
#include "sources/cuda/cupti.hpp"
#include "sources/cuda/sampled_code.hpp"

namespace sonde::cuda {

/// Any thread may call each function, but start() and stop() hang if another thread launches a
/// kernel meanwhile. They throw std::runtime_error with the reason, in words for the user.
class PcSampler {
 public:
  PcSampler();
  ~PcSampler();

  void start(CUcontext context);
  void stop();
  /// In place of stop(), for a context that is being destroyed.
  void abandon() noexcept;
  /// Takes the samples that CUPTI has ready. It must be called before a module is unloaded.
  void take() noexcept;

  /// Keeps a copy of a module, as far as there is room.
  void loaded(std::string_view image);

  /// Adds all samples so far, and counts what is missing from them.
  void add_to(KernelInsides& kernels, model::Omissions& omissions);

 private:
  struct Buffer;

  void configure();
  void take_all();
  void absorb(Buffer& buffer);

  std::recursive_mutex mutex_;  ///< guards the members down to `lost_batches_`
  CUcontext context_ = nullptr;
  /// By CUPTI's index: the stall, and whether it counts only the samples in which no warp issued.
  std::map<std::uint32_t, std::pair<inside::Stall, bool>> reasons_;
  std::unique_ptr<Buffer> last_;  ///< which CUPTI fills as the sampling ends
  std::unique_ptr<Buffer> batch_;
  std::map<std::uint64_t, ModuleSamples> samples_;  ///< by the module's checksum
  std::uint64_t lost_batches_ = 0;

  std::mutex images_mutex_;  ///< guards the two below. CUDA holds its own locks as it loads
  std::deque<std::string> images_;
  std::size_t image_bytes_ = 0;
};

}  // namespace sonde::cuda
