// The tuned variant on the CPU.
#pragma once

#include "miniapps/acoustic/operands.hpp"

namespace acoustic {

std::vector<std::string> host_tunings();

/// `tuning` is an index into those.
template <class Real>
void sweep_tuned_on_host(const Setup<Real>& setup, const Operands<Real>& operands, const Box& box,
                         std::size_t tuning);

/// Two steps on all of the rank's points, in place: the first as `operands` have it, and the second
/// into `level`, which is their input. `finish_first` is called for some rows of a plane as soon as
/// they have had the first.
template <class Real>
void sweep_twice_on_host(const Setup<Real>& setup, const Operands<Real>& operands, Real* level,
                         const std::function<void(const Box&)>& finish_first, std::size_t tuning);

}  // namespace acoustic
