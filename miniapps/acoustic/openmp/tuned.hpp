// The tuned variant on the CPU.
#pragma once

#include "miniapps/acoustic/operands.hpp"

namespace acoustic {

std::vector<std::string> host_tunings();

/// `tuning` is an index into those.
template <class Real>
void sweep_tuned_on_host(const Setup<Real>& setup, const Operands<Real>& operands, const Box& box,
                         std::size_t tuning);

}  // namespace acoustic
