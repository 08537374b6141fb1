// The GPU memory that the program holds, from the driver calls that allocate and free it.
#pragma once

#include <cupti.h>

#include <cstdint>
#include <map>
#include <mutex>
#include <string_view>

namespace sonde::cuda {

/// Thread-safe. It tells the core of every change.
class Allocations {
 public:
  /// At the exit of a driver call that succeeded.
  void note(std::string_view call, const CUpti_CallbackData& info);
  void forget(CUcontext context);

 private:
  /// An address; or a handle of cuMemCreate, which could be the same number.
  using Key = std::pair<bool, std::uint64_t>;
  struct Block {
    std::uint64_t bytes;
    CUcontext context;  ///< null if it outlives its context
  };
  void change(Key key, Block block);

  std::mutex mutex_;
  std::map<Key, Block> blocks_;
  std::uint64_t total_ = 0;
};

}  // namespace sonde::cuda
