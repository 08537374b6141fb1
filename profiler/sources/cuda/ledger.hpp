// The sum of the GPU memory that a program holds. Knows nothing of CUDA but its rules.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <span>

namespace sonde::cuda {

/// What a graph does to memory at each launch.
struct MemoryNode {
  std::uint64_t address = 0;
  std::uint64_t bytes = 0;  ///< 0 if it frees
};

class Ledger {
 public:
  [[nodiscard]] std::uint64_t total() const { return total_; }

  /// `context` is null if the block outlives its context.
  void allocate(std::uint64_t address, std::uint64_t bytes, const void* context);
  void free(std::uint64_t address) { allocate(address, 0, nullptr); }
  void forget(const void* context);
  /// Returns the greatest total on the way.
  std::uint64_t replay(std::span<const MemoryNode> nodes);

  // The memory of cuMemCreate lasts until it has neither a handle nor a mapping.
  void create(std::uint64_t handle, std::uint64_t bytes);
  void retain(std::uint64_t handle, std::uint64_t address);
  void release(std::uint64_t handle);
  void map(std::uint64_t address, std::uint64_t bytes, std::uint64_t handle);
  /// The range may hold several mappings.
  void unmap(std::uint64_t address, std::uint64_t bytes);

 private:
  struct Block {
    std::uint64_t bytes = 0;
    const void* context = nullptr;
  };
  using Physical = std::shared_ptr<const std::uint64_t>;  ///< its bytes
  struct Mapping {
    std::uint64_t bytes = 0;
    Physical memory;
  };

  /// Before a reference to it is erased.
  void let_go(const Physical& memory);

  std::map<std::uint64_t, Block> blocks_;
  std::multimap<std::uint64_t, Physical> handles_;
  std::map<std::uint64_t, Mapping> mappings_;
  std::uint64_t total_ = 0;
};

}  // namespace sonde::cuda
