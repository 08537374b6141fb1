// How many more bytes of memory this process can have. `root` is where /proc and /sys are.
#pragma once

#include <filesystem>

#include "support/headroom.hpp"

namespace sonde::support {

/// The least of what the node and this process's control groups have left. Beyond it, the kernel
/// kills a process.
std::uint64_t memory_left_on_node(const std::filesystem::path& root = "/");

/// Under `ulimit -v` and `ulimit -d`. Beyond it, allocations fail. No file is read if neither limit
/// is set.
std::uint64_t memory_left_under_limits(const std::filesystem::path& root = "/");

/// What a new thread takes of that, unless it is given a size.
std::uint64_t thread_stack_bytes();

}  // namespace sonde::support
