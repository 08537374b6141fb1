// rsbench on each programming model. `data` must outlive the backend.
#pragma once

#include "miniapps/common/simd.hpp"
#include "miniapps/lookup/backend.hpp"
#include "miniapps/rsbench/dataset.hpp"

namespace rsbench {

std::unique_ptr<Backend> make_openmp_backend(const Plan& plan, const Dataset& data,
                                             miniapp::Simd simd);
std::unique_ptr<Backend> make_cuda_backend(const Plan& plan, const Dataset& data);
std::unique_ptr<Backend> make_kokkos_backend(const Plan& plan, const Dataset& data);

}  // namespace rsbench
