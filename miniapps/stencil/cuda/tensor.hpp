// A box of a field, described so that a kernel can fetch tiles of it. See tile_pipeline.cuh.
#pragma once

#include <cuda.h>

#include "miniapps/stencil/piece.hpp"

namespace stencil {

struct Tensor {
  CUtensorMap map;     ///< for the tensor memory accelerator, on GPUs that have one
  const void* origin;  ///< the field's point (0, 0, 0)
  Box box;             ///< points outside it are not read, and arrive as zeros
};

/// A tile is `rows` rows of `pieces` pieces, in one plane. The box is widened to start on a piece.
Tensor describe_tensor(const void* origin, int element_bytes, const Layout& layout, Box box,
                       int rows, int pieces);

}  // namespace stencil
