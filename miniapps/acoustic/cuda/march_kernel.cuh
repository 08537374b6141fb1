// The tuned kernel. A block takes a tile of y and z and marches along x, so that each point comes
// from memory once. The tile of each plane is fetched two planes ahead. See plane_queue.hpp.
#pragma once

#include "miniapps/acoustic/cuda/survey.cuh"
#include "miniapps/acoustic/operands.hpp"
#include "miniapps/stencil/cuda/tile_pipeline.cuh"

namespace acoustic {

template <class Real>
struct March {
  stencil::Tensor input;
  stencil::Tensor courant;
  stencil::Tensor before;
  Operands<Real> operands;
  Box box;
  int planes;                ///< for each block
  SurveyOnGpu<Real> survey;  ///< with only the receivers in the box's range of k
};

template <class Real, int Radius, int Rows, int Pieces>
struct MarchMemory {
  /// More lets blocks drift apart, and miss each other's halos in L2.
  static constexpr int depth = 3;
  static constexpr int rim = PlaneQueue<Real, Radius>::rim;

  struct Stage {
    stencil::Tile<Real, Rows + 2 * Radius, Pieces + 2 * rim> input;
    stencil::Tile<Real, Rows, Pieces> courant;  ///< these two of the plane that is completed
    stencil::Tile<Real, Rows, Pieces> before;
  };

  Stage stages[depth];
  std::uint64_t barriers[depth];
};

template <class Real, int Radius, int Rows, int Pieces>
__global__ void __launch_bounds__(Rows* Pieces)
    sweep_tuned(const __grid_constant__ March<Real> march) {
  using Memory = MarchMemory<Real, Radius, Rows, Pieces>;
  constexpr int width = Piece<Real>::width;
  extern __shared__ __align__(128) std::byte shared[];
  Memory& memory = *reinterpret_cast<Memory*>(shared);
  const Operands<Real>& a = march.operands;
  const Box& box = march.box;
  const bool is_correction = a.pass == Pass::correction;

  const int i0 = box.low[0] + blockIdx.z * march.planes;
  const int j0 = box.low[1] + blockIdx.y * Rows;
  const int k0 = march.courant.box.low[2] + blockIdx.x * Pieces * width;
  const int y = threadIdx.y;
  const int z = threadIdx.x;
  const int j = j0 + y;
  const int k = k0 + z * width;
  const bool is_inside = j < box.high[1] && k < box.high[2];
  const SurveyOnGpu<Real>& survey = march.survey;
  const bool is_near_source = meets<Real>(survey.source_nodes, j, k);
  const int recorded = survey.row_to_record(
      {{i0, j0, k0}, {i0 + 1, min(j0 + Rows, box.high[1]), k0 + Pieces * width}});
  // Stage n brings the plane i0 - Radius + n.
  const unsigned stages = min(march.planes, box.high[0] - i0) + 2 * Radius;

  stencil::TilePipeline<Memory::depth, Rows * Pieces> pipeline(memory.barriers, a.layout);
  const auto fetch = [&](unsigned n) {
    auto& stage = memory.stages[n % Memory::depth];
    const int i = i0 - Radius + n;
    if (n < stages)
      pipeline.fetch(n, stage.input, march.input, i, j0 - Radius, k0 - Memory::rim * width);
    if (n < stages && n >= 2 * Radius) {
      pipeline.fetch(n, stage.courant, march.courant, i - Radius, j0, k0);
      if (!is_correction) pipeline.fetch(n, stage.before, march.before, i - Radius, j0, k0);
    }
    pipeline.commit(n);
  };
  for (unsigned n = 0; n < Memory::depth - 1; ++n) fetch(n);

  const Piece<Real> damping_yz =
      is_inside && !is_correction ? damping_yz_of(a.damping, j, k) : Piece<Real>{};
  PlaneQueue<Real, Radius> queue;
#pragma unroll(Radius <= 6 ? Radius : 4)  // more would spill registers
  for (unsigned n = 0; n < stages; ++n) {
    const int i = i0 - 2 * Radius + n;  // the plane that is completed
    const Real along_x = i >= i0 && !is_correction ? a.damping[0][i] : 0;
    pipeline.release();
    fetch(n + Memory::depth - 1);
    pipeline.await(n);
    const auto& stage = memory.stages[n % Memory::depth];
    const auto input = [&](int row, int piece) {
      return stage.input.at[y + Radius + row][z + Memory::rim + piece];
    };
    if (recorded >= 0 && n >= Radius && n < stages - Radius) {
      survey.record(
          0, i + Radius, j0 + recorded,
          point_of(stage.input.at[Radius + recorded] + Memory::rim, survey.receivers.low[2] - k0));
    }
    queue.add(a.weights, input(0, 0));
    if (i >= i0 && is_inside) {
      const std::int64_t row = a.layout.offset(i, j, 0);
      const Piece<Real> c = stage.courant.at[y][z];
      Piece<Real> u = queue.centre();
      if (is_correction) {
        u = correct_piece(u, c, queue.laplacian());
      } else {
        if (a.pass == Pass::ot4) u = stencil::load_piece(a.u + row + k);
        u = advance_piece<QuickReciprocal>(u, stage.before.at[y][z], c, along_x, damping_yz,
                                           queue.laplacian());
      }
      if (is_near_source && survey.has_source_in(i)) u = survey.inject(0, i, j, k, u);
      stencil::store_piece(a.output + row, k, box, u);
    }
    queue.start(a.weights, input);
  }
}

}  // namespace acoustic
