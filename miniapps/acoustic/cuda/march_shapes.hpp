// The tuned variants on the GPU: chooses the shape of each launch of their kernels.
#pragma once

#include <cuda_runtime_api.h>

#include "miniapps/acoustic/operands.hpp"

namespace acoustic {

/// The compiled forms of a kernel that marches along x.
class MarchShapes {
 public:
  struct Shape {
    const void* kernel;
    int rows;  ///< of a tile; a block has a thread for each piece
    int pieces;
    int shared_bytes;
    // Of the tile, for which a block has no results: on each side along y, and along z.
    int rim_rows = 0;
    int rim_pieces = 0;
    int resident = 0;  ///< blocks on the whole GPU at one time
    int per_multiprocessor = 0;
  };

  struct Launch {
    const Shape& shape;
    int planes;  ///< for each block
    dim3 grid;

    /// `argument` is the kernel's one parameter.
    void start(const void* argument, cudaStream_t stream) const;
  };

  /// `width` is of a piece, and `wind_up` what it costs a march to get going, in planes.
  MarchShapes(std::vector<Shape> shapes, int width, int wind_up);

  [[nodiscard]] Launch choose(const Box& box) const;
  [[nodiscard]] std::vector<std::string> tunings() const;
  void use_tuning(std::size_t index) { tuning_ = index; }

 private:
  [[nodiscard]] Launch cut(const Shape& shape, const Box& box, int cuts) const;

  std::vector<Shape> shapes_;
  int width_;
  int wind_up_;
  std::size_t tuning_ = 0;
};

template <class Real>
MarchShapes one_step_shapes(int radius);
template <class Real>
MarchShapes two_step_shapes(int radius);

}  // namespace acoustic
