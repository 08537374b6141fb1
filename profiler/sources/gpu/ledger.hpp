// The sum of the GPU memory that a program holds.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <span>

namespace sonde::gpu {

/// What a graph does to memory at each launch.
struct MemoryNode {
  std::uint64_t address = 0;
  std::uint64_t bytes = 0;  ///< 0 if it frees
};

/// Not thread-safe, and not to be moved.
class Ledger {
 public:
  [[nodiscard]] std::uint64_t total() const { return total_; }

  /// `context` is null if the block outlives its context.
  void allocate(std::uint64_t address, std::uint64_t bytes, const void* context);
  void free(std::uint64_t address) { allocate(address, 0, nullptr); }
  void forget(const void* context);
  /// Returns the greatest total on the way.
  std::uint64_t replay(std::span<const MemoryNode> nodes);

  // Virtual memory management: physical memory lasts until it has neither a handle nor a mapping.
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
  using Physical = std::shared_ptr<void>;  ///< its deleter takes its bytes off the total
  struct Mapping {
    std::uint64_t bytes = 0;
    Physical memory;
  };

  std::uint64_t total_ = 0;
  std::map<std::uint64_t, Block> blocks_;
  std::multimap<std::uint64_t, Physical> handles_;
  std::map<std::uint64_t, Mapping> mappings_;
};

}  // namespace sonde::gpu
