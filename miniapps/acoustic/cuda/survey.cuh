// The source, and receivers on nodes, as the tuned kernels serve them on their way. That spares a
// launch in each step, which on a small grid is a tenth of it.
#pragma once

#include "miniapps/acoustic/plane_queue.hpp"
#include "miniapps/stencil/cuda/launcher.hpp"

namespace acoustic {

/// With empty boxes there is nothing to do.
template <class Real>
struct SurveyOnGpu {
  stencil::Box source_nodes;
  const Real* strengths;
  stencil::Box receivers;  ///< all at one k
  Real* traces;
  std::array<stencil::CueSlot, 2> cues;  ///< by the step of a pass

  /// Few threads get here, so it is kept out of the hot loop's registers.
  __device__ __noinline__ Piece<Real> inject(int step, int i, int j, int k, Piece<Real> u) const {
    const auto wavelet = static_cast<Real>(cues[step].get().wavelet);
#pragma unroll
    for (int e = 0; e < u.width; ++e) {
      if (source_nodes.contains(i, j, k + e))
        u.at[e] = fma(wavelet, strengths[source_nodes.position(i, j, k + e)], u.at[e]);
    }
    return u;
  }

  __device__ __forceinline__ void record(int step, int i, int j, Real value) const {
    if (i < receivers.low[0] || i >= receivers.high[0]) return;
    traces[cues[step].get().sample * receivers.points() +
           receivers.position(i, j, receivers.low[2])] = value;
  }

  /// Which row of a block's `tile` of results this thread records, or -1. The block's last threads
  /// do all of it from shared memory, so that the other warps lose no time.
  [[nodiscard]] __device__ __forceinline__ int row_to_record(const stencil::Box& tile) const {
    const int row = blockDim.x * blockDim.y - 1 - (threadIdx.y * blockDim.x + threadIdx.x);
    const int j = tile.low[1] + row;
    return receivers.contains(receivers.low[0], j, receivers.low[2]) &&
                   tile.contains(tile.low[0], j, receivers.low[2])
               ? row
               : -1;
  }

  [[nodiscard]] __device__ bool has_source_in(int i) const {
    return i >= source_nodes.low[0] && i < source_nodes.high[0];
  }
};

/// Whether the pieces at (j, k) have points of the box.
template <class Real>
__device__ __forceinline__ bool meets(const stencil::Box& box, int j, int k) {
  return j >= box.low[1] && j < box.high[1] && k + Piece<Real>::width > box.low[2] &&
         k < box.high[2] && box.high[2] > box.low[2];
}

/// Point `k` of a row of pieces.
template <class Real>
__device__ __forceinline__ Real point_of(const Piece<Real>* row, int k) {
  return reinterpret_cast<const Real*>(row)[k];
}

/// An exact division has a branch, so a thread's four would take turns. This has none, and is
/// within an ulp for the divisors of advance(), which are 1 or more.
struct QuickReciprocal {
  __device__ __forceinline__ float operator()(float x) const {
    float guess;  // __fdividef() would spend five more instructions on tiny divisors
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(guess) : "f"(x));
    return refined(x, guess);
  }
  __device__ __forceinline__ double operator()(double x) const { return 1 / x; }
};

}  // namespace acoustic
