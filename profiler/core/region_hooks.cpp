#include "core/region_hooks.hpp"

#include <utility>

#include "core/host_memory.hpp"

namespace sonde::core::region_hooks {

void before_enter(Node& node) noexcept {
  const model::Features running = active.running.get();
  if ((running & model::feature::host_memory) != 0) host_memory::refresh(Clock::now());
  node.note_memory_in_use();
  // Nsight shows the calls of CUDA, MPI and OpenMP by itself.
  const bool is_named_by_the_program =
      node.type.kind == FrameKind::region || node.type.kind == FrameKind::loop;
  node.is_in_nvtx = (running & model::feature::nvtx) != 0 && is_named_by_the_program;
  if (node.is_in_nvtx) active.nvtx_push.get()(node.name.data());
}

void before_leave(Node& node, Ticks now) noexcept {
  if ((active.running.get() & model::feature::host_memory) != 0) host_memory::refresh(now);
  if (std::exchange(node.is_in_nvtx, false)) active.nvtx_pop.get()();
}

}  // namespace sonde::core::region_hooks
