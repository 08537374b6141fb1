// The tuned variant on the GPU: chooses the shape of each launch of march_kernel.cuh.
#pragma once

#include "miniapps/acoustic/operands.hpp"

namespace acoustic {

template <class Real>
struct March;

template <class Real>
class TunedSweeps {
 public:
  explicit TunedSweeps(const Setup<Real>& setup);

  void sweep(const Operands<Real>& operands, const Box& box) const;

  [[nodiscard]] std::vector<std::string> tunings() const;
  void use_tuning(std::size_t index) { tuning_ = index; }

 private:
  /// A compiled kernel. Its block has a thread for each piece of its tile.
  struct Shape {
    void (*kernel)(March<Real>);
    int rows;
    int pieces;
    int shared_bytes;
    int resident = 0;  ///< blocks on the whole GPU at one time
    int per_multiprocessor = 0;
  };

  struct Launch {
    const Shape* shape;
    int planes;  ///< for each block
  };

  [[nodiscard]] Launch choose(const Box& box) const;

  int radius_;
  Box nonzero_;
  std::vector<Shape> shapes_;
  std::size_t tuning_ = 0;
};

}  // namespace acoustic
