// What a few recipes do at every enter and leave: follow memory, and forward regions to NVTX.
#pragma once

#include "core/node.hpp"

namespace sonde::core::region_hooks {

inline bool are_wanted() {
  namespace feature = model::feature;
  return (active.wanted.get() & (feature::host_memory | feature::gpu_memory | feature::nvtx)) != 0;
}

void before_enter(Node& node) noexcept;
void before_leave(Node& node, Ticks now) noexcept;

}  // namespace sonde::core::region_hooks
