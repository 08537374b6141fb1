#include "miniapps/xsbench/backend.hpp"

#include "miniapps/lookup/openmp/plain.hpp"
#include "miniapps/xsbench/openmp/sweep.hpp"
#include "miniapps/xsbench/physics.hpp"

namespace xsbench {

std::unique_ptr<Backend> make_openmp_backend(const Plan& plan, const Dataset& data,
                                             miniapp::Simd simd) {
  if (plan.strategy != tuned_variant) return make_for_grid<OpenmpPlain>(plan, data);
  return std::make_unique<OpenmpSorted>(plan, std::bind_front(choose_sweep(simd), data.view()));
}

}  // namespace xsbench
