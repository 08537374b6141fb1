// The sum of the GPU memory that a program holds.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <utility>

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
  void allocate(std::uint64_t address, std::uint64_t bytes, const void* context) {
    total_ += bytes - std::exchange(blocks_[address], {bytes, context}).bytes;
    if (bytes == 0) blocks_.erase(address);
  }

  void free(std::uint64_t address) { allocate(address, 0, nullptr); }

  void forget(const void* context) {
    std::erase_if(blocks_, [&](const auto& entry) {
      if (entry.second.context == context) total_ -= entry.second.bytes;
      return entry.second.context == context;
    });
  }

  /// Returns the greatest total on the way.
  std::uint64_t replay(std::span<const MemoryNode> nodes) {
    std::uint64_t peak = total_;
    for (const MemoryNode& node : nodes) {
      allocate(node.address, node.bytes, nullptr);
      peak = std::max(peak, total_);
    }
    return peak;
  }

  // Virtual memory management: physical memory lasts until it has neither a handle nor a mapping.
  void create(std::uint64_t handle, std::uint64_t bytes) {
    total_ += bytes;
    handles_.emplace(handle, Physical(nullptr, [this, bytes](void*) { total_ -= bytes; }));
  }

  void retain(std::uint64_t handle, std::uint64_t address) {
    auto mapping = mappings_.upper_bound(address);
    if (mapping == mappings_.begin()) return;
    --mapping;
    if (address - mapping->first < mapping->second.bytes)
      handles_.emplace(handle, mapping->second.memory);
  }

  void release(std::uint64_t handle) {
    if (const auto found = handles_.find(handle); found != handles_.end()) handles_.erase(found);
  }

  void map(std::uint64_t address, std::uint64_t bytes, std::uint64_t handle) {
    if (const auto found = handles_.find(handle); found != handles_.end())
      mappings_.try_emplace(address, Mapping{bytes, found->second});
  }

  /// The range may hold several mappings.
  void unmap(std::uint64_t address, std::uint64_t bytes) {
    mappings_.erase(mappings_.lower_bound(address), mappings_.lower_bound(address + bytes));
  }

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
