// Refusing a problem that does not fit, before any of it is allocated.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>

#include "miniapps/common/device.hpp"

namespace miniapp {

struct MemoryNeed {
  std::uint64_t host = 0;
  std::uint64_t gpu = 0;
};

/// The least of what the node and this process's control groups have left, shared among the ranks
/// on the node, and of what its resource limits leave. `root` is where /proc and /sys are.
std::uint64_t available_host_bytes(const std::filesystem::path& root = "/");

/// Throws MissingResource, with both figures and the hint, if `needed` is more than `available`.
void require_bytes(std::string_view where, std::uint64_t needed, std::uint64_t available,
                   std::string_view hint);

/// The same for the host and for the whole of the device's memory.
void require_memory(const MemoryNeed& need, const Device& device, std::string_view hint);

}  // namespace miniapp
