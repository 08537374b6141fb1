// The tuned variants of update() and update_twice() on the GPU.
// The pointers are to the point (0, 0, 0).
#pragma once

#include <cuda_runtime_api.h>

#include "miniapps/heat/backend.hpp"

namespace heat {

void update_tuned_on_gpu(const Setup& setup, const double* u, double* next, const Box& box,
                         cudaStream_t stream);
void update_twice_on_gpu(const Setup& setup, const double* u, double* next, const Box& box,
                         cudaStream_t stream);

}  // namespace heat
