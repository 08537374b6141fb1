// The tuned variant on the GPU for 2-D grids: launches flat_march.hpp.
#pragma once

#include <cuda_runtime_api.h>

#include "miniapps/acoustic/operands.hpp"

namespace acoustic {

template <class Real>
class FlatSweeps {
 public:
  explicit FlatSweeps(int radius);

  void sweep(const Operands<Real>& operands, const Box& box, cudaStream_t stream) const;

  [[nodiscard]] std::vector<std::string> tunings() const;
  void use_tuning(std::size_t index) { tuning_ = index; }

 private:
  void (*kernel_)(Operands<Real>, Box, int, int);
  int resident_ = 0;  ///< blocks on the whole GPU at one time
  std::size_t tuning_ = 0;
};

}  // namespace acoustic
