#include "sources/gpu/ledger.hpp"

#include <algorithm>

namespace sonde::gpu {

void Ledger::allocate(std::uint64_t address, std::uint64_t bytes, const void* context) {
  total_ += bytes - blocks_[address].bytes;
  if (bytes == 0) {
    blocks_.erase(address);
  } else {
    blocks_[address] = {bytes, context};
  }
}

void Ledger::forget(const void* context) {
  std::erase_if(blocks_, [&](const auto& entry) {
    if (entry.second.context == context) total_ -= entry.second.bytes;
    return entry.second.context == context;
  });
}

std::uint64_t Ledger::replay(std::span<const MemoryNode> nodes) {
  std::uint64_t peak = total_;
  for (const MemoryNode& node : nodes) {
    allocate(node.address, node.bytes, nullptr);
    peak = std::max(peak, total_);
  }
  return peak;
}

void Ledger::create(std::uint64_t handle, std::uint64_t bytes) {
  total_ += bytes;
  handles_.emplace(handle, Physical(nullptr, [this, bytes](void*) { total_ -= bytes; }));
}

void Ledger::retain(std::uint64_t handle, std::uint64_t address) {
  auto mapping = mappings_.upper_bound(address);
  if (mapping == mappings_.begin()) return;
  --mapping;
  if (address - mapping->first < mapping->second.bytes)
    handles_.emplace(handle, mapping->second.memory);
}

void Ledger::release(std::uint64_t handle) {
  if (const auto found = handles_.find(handle); found != handles_.end()) handles_.erase(found);
}

void Ledger::map(std::uint64_t address, std::uint64_t bytes, std::uint64_t handle) {
  if (const auto found = handles_.find(handle); found != handles_.end())
    mappings_.try_emplace(address, Mapping{bytes, found->second});
}

void Ledger::unmap(std::uint64_t address, std::uint64_t bytes) {
  mappings_.erase(mappings_.lower_bound(address), mappings_.lower_bound(address + bytes));
}

}  // namespace sonde::gpu
