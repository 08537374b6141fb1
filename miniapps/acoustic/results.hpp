// What acoustic puts in its --output. See docs/formats.md.
#pragma once

#include "miniapps/acoustic/propagator.hpp"
#include "miniapps/stencil/output.hpp"

namespace acoustic {

stencil::SnapshotKind snapshot_kind(const Job& job, const Layout& layout);

/// Adds the traces and, for snapshots to be seen against, the velocities. Then publishes the file.
template <class Real>
void finish_output(const Job& job, const Propagator<Real>& propagator,
                   const stencil::Output& output);

}  // namespace acoustic
