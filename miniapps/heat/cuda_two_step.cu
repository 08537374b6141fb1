// The two-step variant on the GPU, with the shape that was fastest on an H100.
#include "miniapps/heat/two_step.cuh"

namespace heat {

void update_twice_on_gpu(const Setup& setup, const double* u, double* next, const Box& box) {
  launch_twice<Tile<3, 12, 1, 1>>(setup, u, next, box, 64);
}

}  // namespace heat
