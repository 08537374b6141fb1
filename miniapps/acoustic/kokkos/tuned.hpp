// The tuned variant with Kokkos. No one kernel is fast on both kinds of processor, so a GPU and a
// host get one each. They share the physics.
#pragma once

#include "miniapps/acoustic/operands.hpp"

namespace acoustic {

/// Names for the lengths of a march that -a tries; the first is the default.
std::vector<std::string> kokkos_tunings();

template <class Real>
void sweep_tuned_with_kokkos(int radius, const Operands<Real>& operands, const Box& box,
                             std::size_t tuning);

}  // namespace acoustic
