// Judging a finished run. Every rank makes every call.
#pragma once

#include "miniapps/acoustic/propagator.hpp"
#include "miniapps/stencil/report.hpp"

namespace acoustic {

/// Sets the receivers' norm, and the verdict: failed if anything is not finite, and otherwise by
/// the norm on record for this problem, if there is one.
template <class Real>
void judge(const Problem& problem, stencil::Fields& fields, stencil::Outcome& outcome);

/// Solves the shot again with the reference, on the same ranks, and compares the traces and the
/// last field.
template <class Real>
void compare_with_reference(const Job& job, Propagator<Real>& run, stencil::Outcome& outcome);

/// The host memory that this takes.
std::uint64_t reference_bytes(const Job& job);

}  // namespace acoustic
