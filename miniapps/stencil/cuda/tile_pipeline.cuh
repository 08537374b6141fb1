// Fetches tiles into shared memory while a block works on earlier ones: on Hopper and later with
// the tensor memory accelerator, which one thread starts, and before that with cp.async by all
// threads.
#pragma once

#include <cuda_pipeline_primitives.h>

#include "miniapps/stencil/cuda/tensor.hpp"

namespace stencil {

template <class Real, int Rows, int Pieces>
struct alignas(128) Tile {
  static constexpr unsigned bytes = Rows * Pieces * piece_bytes;
  Piece<Real> at[Rows][Pieces];
};

/// Tiles are fetched in numbered stages, of which `Depth` fit into shared memory. All threads make
/// all calls: fetch() and commit() for the first Depth - 1 stages, then in turn release(), fetch()
/// and commit() for a new stage, and await() for the oldest.
template <int Depth, int Threads>
class TilePipeline {
 public:
  /// `barriers` is shared memory for `Depth` of them.
  __device__ TilePipeline(std::uint64_t* barriers, const Layout& layout)
      : barriers_(barriers), layout_(layout), thread_(threadIdx.y * blockDim.x + threadIdx.x) {
#if __CUDA_ARCH__ >= 900
    if (thread_ == 0) {
      for (int stage = 0; stage < Depth; ++stage) {
        asm volatile("mbarrier.init.shared.b64 [%0], 1;" ::"r"(barrier(stage)) : "memory");
      }
      asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
    }
    __syncthreads();
#endif
  }

  /// The tile whose first point is (i, j, k), where k starts a piece.
  template <class Real, int Rows, int Pieces>
  __device__ void fetch(unsigned stage, Tile<Real, Rows, Pieces>& tile, const Tensor& tensor, int i,
                        int j, int k) {
#if __CUDA_ARCH__ >= 900
    if (thread_ != 0) return;
    asm volatile("mbarrier.expect_tx.relaxed.cta.shared.b64 [%0], %1;" ::"r"(barrier(stage)),
                 "r"(tile.bytes)
                 : "memory");
    asm volatile(
        "cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes"
        " [%0], [%1, {%2, %3, %4}], [%5];" ::"r"(address(&tile)),
        "l"(&tensor.map), "r"(k - tensor.box.low[2]), "r"(j - tensor.box.low[1]),
        "r"(i - tensor.box.low[0]), "r"(barrier(stage))
        : "memory");
#else
#pragma unroll  // so that what does not depend on i is computed once
    for (int turn = 0; turn < divide_up(Rows * Pieces, Threads); ++turn) {
      const int n = turn * Threads + thread_;
      if (n >= Rows * Pieces) break;
      const int row = j + n / Pieces;
      const int first = k + n % Pieces * Piece<Real>::width;
      Piece<Real>& piece = tile.at[n / Pieces][n % Pieces];
      if (tensor.box.contains(i, row, first)) {
        const Real* source =
            static_cast<const Real*>(tensor.origin) + layout_.offset(i, row, first);
        __pipeline_memcpy_async(&piece, source, piece_bytes);
      } else {
        piece = {};
      }
    }
#endif
  }

  /// Ends a stage, which may have no tiles.
  __device__ void commit(unsigned stage) {
#if __CUDA_ARCH__ >= 900
    if (thread_ == 0) {
      asm volatile("mbarrier.arrive.shared.b64 _, [%0];" ::"r"(barrier(stage)) : "memory");
    }
#else
    __pipeline_commit();
#endif
  }

  /// Returns once every thread is done with the last stage that it awaited.
  __device__ void release() {
#if __CUDA_ARCH__ < 900
    __pipeline_wait_prior(Depth - 2);  // here, so that one barrier also shows the others' copies
#endif
    __syncthreads();
  }

  __device__ void await(unsigned stage) {
#if __CUDA_ARCH__ >= 900
    asm volatile(
        "{\n.reg .pred done;\nagain: mbarrier.try_wait.parity.shared.b64 done, [%0], %1;\n"
        "@!done bra again;\n}" ::"r"(barrier(stage)),
        "r"(stage / Depth % 2)
        : "memory");
#endif
  }

 private:
  __device__ static unsigned address(const void* shared) {
    return __cvta_generic_to_shared(shared);
  }
  __device__ unsigned barrier(unsigned stage) const { return address(barriers_ + stage % Depth); }

  std::uint64_t* barriers_;
  const Layout& layout_;
  int thread_;
};

}  // namespace stencil
