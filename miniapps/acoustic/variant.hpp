// Which variants a problem has, and which of them is the fastest.
#pragma once

#include "miniapps/acoustic/propagator.hpp"
#include "miniapps/stencil/options.hpp"

namespace acoustic {

/// Throws BadInput if the problem or the backend lacks the variant that is asked for.
void require_variant(stencil::Variant variant, const Problem& problem,
                     const miniapp::Device& device);

/// What `--variant best` means. Every rank calls this.
stencil::Variant fastest_variant(const Job& job, const miniapp::Device& device);

}  // namespace acoustic
