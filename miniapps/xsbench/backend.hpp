// XSBench on each programming model. `data` must outlive the backend.
#pragma once

#include "miniapps/common/simd.hpp"
#include "miniapps/lookup/backend.hpp"
#include "miniapps/xsbench/dataset.hpp"

namespace xsbench {

std::unique_ptr<Backend> make_openmp_backend(const Plan& plan, const Dataset& data,
                                             miniapp::Simd simd);
std::unique_ptr<Backend> make_cuda_backend(const Plan& plan, const Dataset& data);
std::unique_ptr<Backend> make_kokkos_backend(const Plan& plan, const Dataset& data);

/// Variant 7 with `crowding` times the lookups in a bucket, so that a test can make them overflow.
std::unique_ptr<Backend> make_cuda_tuned(const Plan& plan, const Dataset& data, int crowding);

}  // namespace xsbench
