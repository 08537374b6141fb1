#pragma once

#include <algorithm>
#include <list>

#include "miniapps/common/cuda/runtime.hpp"

namespace miniapp::cuda {

/// An allocator for Thrust's temporaries that keeps its blocks. Without one, every Thrust call pays
/// for a cudaMalloc and a cudaFree. For use on one stream.
class ThrustPool {
 public:
  using value_type = char;

  char* allocate(std::ptrdiff_t bytes) {
    const auto size = static_cast<std::size_t>(std::max<std::ptrdiff_t>(bytes, 1));
    auto block = std::ranges::find_if(
        blocks_, [&](const Block& b) { return !b.is_lent && b.memory.size() >= size; });
    if (block == blocks_.end()) {
      blocks_.remove_if([](const Block& too_small) { return !too_small.is_lent; });
      block = blocks_.insert(blocks_.end(), {DeviceArray<char>(size)});
    }
    block->is_lent = true;
    return block->memory.data();
  }

  void deallocate(const char* memory, std::size_t /*bytes*/) {
    for (Block& block : blocks_) {
      if (block.memory.data() == memory) block.is_lent = false;
    }
  }

 private:
  struct Block {
    DeviceArray<char> memory;
    bool is_lent = false;
  };

  std::list<Block> blocks_;
};

}  // namespace miniapp::cuda
