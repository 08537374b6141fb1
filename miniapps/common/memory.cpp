#include "miniapps/common/memory.hpp"

#include <fmt/core.h>
#include <omp.h>

#include <algorithm>

#include "miniapps/common/console.hpp"
#include "miniapps/common/errors.hpp"
#include "miniapps/common/world.hpp"
#include "support/free_memory.hpp"

namespace miniapp {
namespace {

/// Resource limits count the stacks of the threads that are still to be started.
std::uint64_t stack_bytes() {
  return sonde::support::thread_stack_bytes() * (omp_get_max_threads() - 1);
}

}  // namespace

std::uint64_t available_host_bytes(const std::filesystem::path& root) {
  const std::uint64_t under_limits = sonde::support::memory_left_under_limits(root);
  return std::min(
      sonde::support::memory_left_on_node(root) / static_cast<std::uint64_t>(world::node().ranks),
      under_limits - std::min(under_limits, stack_bytes()));
}

void require_bytes(std::string_view where, std::uint64_t needed, std::uint64_t available,
                   std::string_view hint) {
  if (needed <= available) return;
  throw MissingResource(fmt::format("not enough {} memory: {} bytes needed, {} bytes available. {}",
                                    where, with_commas(needed), with_commas(available), hint));
}

void require_memory(const MemoryNeed& need, const Device& device, std::string_view hint) {
  require_bytes("GPU", need.gpu, device.gpu_bytes, hint);
  require_bytes("host", need.host, available_host_bytes(), hint);
}

}  // namespace miniapp
