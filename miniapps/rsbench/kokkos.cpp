#include "miniapps/lookup/kokkos/plain.hpp"
#include "miniapps/rsbench/backend.hpp"
#include "miniapps/rsbench/physics.hpp"

namespace rsbench {

std::unique_ptr<Backend> make_kokkos_backend(const Plan& plan, const Dataset& data) {
  return make_plain<KokkosPlain>(plan, data);
}

}  // namespace rsbench
