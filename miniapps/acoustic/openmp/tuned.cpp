#include "miniapps/acoustic/openmp/tuned.hpp"
namespace acoustic {
std::vector<std::string> host_tunings() { return {}; }
template <class Real>
void sweep_tuned_on_host(const Setup<Real>&, const Operands<Real>&, const Box&, std::size_t) {}
template void sweep_tuned_on_host(const Setup<float>&, const Operands<float>&, const Box&,
                                  std::size_t);
template void sweep_tuned_on_host(const Setup<double>&, const Operands<double>&, const Box&,
                                  std::size_t);
}  // namespace acoustic
