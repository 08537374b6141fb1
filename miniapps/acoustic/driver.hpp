// One whole run, in the problem's precision: memory check, set-up, timing, files and verification.
#pragma once

#include "miniapps/acoustic/options.hpp"
#include "miniapps/acoustic/propagator.hpp"
#include "miniapps/stencil/report.hpp"

namespace acoustic {

/// Throws MissingResource if the problem does not fit.
void require_memory_for(const Job& job, const Options& options, const miniapp::Device& device);

stencil::Outcome run(const Job& job, const Options& options, const miniapp::Device& device);

}  // namespace acoustic
