#include "miniapps/lookup/kokkos/plain.hpp"
#include "miniapps/xsbench/backend.hpp"
#include "miniapps/xsbench/physics.hpp"

namespace xsbench {

std::unique_ptr<Backend> make_kokkos_backend(const Plan& plan, const Dataset& data) {
  return make_for_grid<KokkosPlain>(plan, data);
}

}  // namespace xsbench
