// Two steps in one march. The first is that of march_kernel.cuh, on a tile with a rim. Each of its
// planes goes through shared memory into a second queue, which completes the second step `Radius`
// planes later, without the rim. Sources and receivers are served on the way.
#pragma once

#include "miniapps/acoustic/cuda/march_kernel.cuh"

namespace acoustic {

template <class Real>
struct DoubleMarch {
  March<Real> first;
  Box made;  ///< where the first step is needed, and is in the grid
  Box kept;  ///< where it is stored
  Real* between;
  Real* last;
  bool has_top;
};

template <class Real, int Radius, int Rows, int Pieces>
struct DoubleMarchMemory {
  MarchMemory<Real, Radius, Rows, Pieces> first;
  Piece<Real> between[2][Rows][Pieces];  ///< by the parity of the stage
};

/// The free surface, in a row of shared memory that starts at `k0`. `mine` is the piece at `k`.
template <int Radius, class Real>
__device__ __forceinline__ void mirror(const Piece<Real>& u, int k, int k0, Piece<Real>* mine) {
#pragma unroll
  for (int e = 0; e < u.width; ++e) {
    if (k + e > 0 && k + e <= Radius && -k - e >= k0)
      reinterpret_cast<Real*>(mine)[-2 * k - e] = -u.at[e];
  }
}

/// A thread's piece and row. The last threads take the rim along z, so that whole warps can skip
/// the second step, and the others read shared memory without bank conflicts.
template <int Rows, int Pieces, int Rim>
__device__ __forceinline__ int2 place_in_tile() {
  constexpr int inner = Pieces - 2 * Rim;
  const int thread = threadIdx.y * Pieces + threadIdx.x;
  if (thread < Rows * inner) return {Rim + thread % inner, thread / inner};
  const int in_rim = thread - Rows * inner;
  const int piece = in_rim % (2 * Rim);
  return {piece < Rim ? piece : inner + piece, in_rim / (2 * Rim)};
}

template <class Real, int Radius, int Rows, int Pieces>
__global__ void __launch_bounds__(Rows* Pieces)
    sweep_twice(const __grid_constant__ DoubleMarch<Real> march) {
  using Queue = PlaneQueue<Real, Radius>;
  constexpr int depth = MarchMemory<Real, Radius, Rows, Pieces>::depth;
  constexpr int width = Queue::width;
  constexpr int rim = Queue::rim;
  extern __shared__ __align__(128) std::byte shared[];
  auto& memory = *reinterpret_cast<DoubleMarchMemory<Real, Radius, Rows, Pieces>*>(shared);
  const Operands<Real>& a = march.first.operands;
  const Box& box = march.first.box;
  const Box& made = march.made;

  // The block's results start at i0, and its tile with the rim at j0 and k0.
  const int i0 = box.low[0] + blockIdx.z * march.first.planes;
  const int end = min(i0 + march.first.planes, box.high[0]);
  const int j0 = box.low[1] + blockIdx.y * (Rows - 2 * Radius) - Radius;
  const int k0 = (box.low[2] / width + blockIdx.x * (Pieces - 2 * rim) - rim) * width;
  const int2 place = place_in_tile<Rows, Pieces, rim>();
  const int y = place.y;
  const int z = place.x;
  const int j = j0 + y;
  const int k = k0 + z * width;
  const bool is_inner_row = y >= Radius && y < Rows - Radius;
  const bool is_inner_piece = z >= rim && z < Pieces - rim;
  const bool has_result = is_inner_row && is_inner_piece && meets<Real>(box, j, k);
  // Beyond the box no other block has the first step.
  const bool keeps = meets<Real>(march.kept, j, k) &&
                     (is_inner_row || j < box.low[1] || j >= box.high[1]) &&
                     (is_inner_piece || k < box.low[2] || k + width > box.high[2]);
  const int first_kept = i0 == box.low[0] ? march.kept.low[0] : i0;
  const int end_kept = end == box.high[0] ? march.kept.high[0] : end;
  const SurveyOnGpu<Real>& survey = march.first.survey;
  const bool is_near_source = meets<Real>(survey.source_nodes, j, k);
  const int recorded = survey.row_to_record(
      {{i0, j0 + Radius, k0 + rim * width},
       {end, min(j0 + Rows - Radius, box.high[1]), k0 + (Pieces - rim) * width}});
  unsigned in_grid = 0;  // a bit for each point of the piece
#pragma unroll
  for (int e = 0; e < width; ++e) {
    if (made.contains(made.low[0], j, k + e) && !(march.has_top && k + e == 0)) in_grid |= 1U << e;
  }

  // Most threads skip all that is rare. A piece that is wholly outside the grid comes out as zero
  // by itself, since all that is fetched for it is zero.
  const bool is_usual = (in_grid == 0 || in_grid == (1U << width) - 1) &&
                        (!march.has_top || k > Radius) &&
                        (!keeps || (k >= march.kept.low[2] && k + width <= march.kept.high[2]));
  const bool has_whole_result = k >= box.low[2] && k + width <= box.high[2];

  // Stage n brings the plane i0 - 2 Radius + n.
  const unsigned stages = end - i0 + 4 * Radius;
  stencil::TilePipeline<depth, Rows * Pieces> pipeline(memory.first.barriers, a.layout);
  const auto fetch = [&](unsigned n) {
    auto& stage = memory.first.stages[n % depth];
    const int i = i0 - 2 * Radius + n;
    if (n < stages)
      pipeline.fetch(n, stage.input, march.first.input, i, j0 - Radius, k0 - rim * width);
    if (n < stages && n >= 2 * Radius) {
      pipeline.fetch(n, stage.courant, march.first.courant, i - Radius, j0, k0);
      pipeline.fetch(n, stage.before, march.first.before, i - Radius, j0, k0);
    }
    pipeline.commit(n);
  };
  for (unsigned n = 0; n < depth - 1; ++n) fetch(n);

  const Piece<Real> damping_yz =
      meets<Real>(made, j, k) ? damping_yz_of(a.damping, j, k) : Piece<Real>{};
  Queue first;
  Queue second;
  // The second step needs these of the first, `Radius` planes later.
  typename Queue::Pieces fields{};
  typename Queue::Pieces courants{};
  std::int64_t at = a.layout.offset(i0 - 3 * Radius, j, k);  // of the piece in the plane i
#pragma unroll Radius
  for (unsigned n = 0; n < stages; ++n, at += a.layout.plane) {
    const int i = i0 - 3 * Radius + n;  // the plane whose first step is completed
    const bool is_made = n >= 2 * Radius && i >= made.low[0] && i < made.high[0];
    const bool is_done = has_result && n >= 4 * Radius;
    const Real along_x = is_made ? a.damping[0][i] : 0;
    const Real later_along_x = is_done ? a.damping[0][i - Radius] : 0;
    pipeline.release();
    fetch(n + depth - 1);
    if (has_result && n > 2 * Radius) {
      second.start(a.weights, [&](int row, int piece) {
        return memory.between[(n + 1) % 2][y + row][z + piece];
      });
    }
    pipeline.await(n);
    const auto& stage = memory.first.stages[n % depth];
    const auto input = [&](int row, int piece) {
      return stage.input.at[y + Radius + row][z + rim + piece];
    };
    if (recorded >= 0) {
      const int row = Radius + recorded;
      const int depth_in_tile = survey.receivers.low[2] - k0;
      if (i + Radius >= i0 && i + Radius < end)
        survey.record(0, i + Radius, j0 + row,
                      point_of(stage.input.at[Radius + row] + rim, depth_in_tile));
      if (i > i0 && i <= end)
        survey.record(1, i - 1, j0 + row,
                      point_of(memory.between[(n + 1) % 2][row], depth_in_tile));
    }
    first.add(a.weights, input(0, 0));

    if (n >= 2 * Radius) {
      const Piece<Real> c = stage.courant.at[y][z];
      Piece<Real> u = advance_piece<QuickReciprocal>(first.centre(), stage.before.at[y][z], c,
                                                     along_x, damping_yz, first.laplacian());
      const bool is_kept = keeps && i >= first_kept && i < end_kept;
      Piece<Real>* const mine = &memory.between[n % 2][y][z];
      if (is_near_source && survey.has_source_in(i)) u = survey.inject(0, i, j, k, u);
      if (is_usual) {
        *mine = u;
        if (is_kept) *reinterpret_cast<Piece<Real>*>(march.between + at) = u;
      } else {
#pragma unroll
        for (int e = 0; e < width; ++e) u.at[e] = is_made && (in_grid >> e & 1U) != 0 ? u.at[e] : 0;
        if (is_kept) stencil::store_piece(march.between + at - k, k, march.kept, u);
        if (!march.has_top || k >= 0) *mine = u;
        if (march.has_top && k >= 0) mirror<Radius>(u, k, k0, mine);
      }

      second.add(a.weights, u);
      if (is_done) {
        Piece<Real> result = advance_piece<QuickReciprocal>(second.centre(), fields[Radius - 1],
                                                            courants[Radius - 1], later_along_x,
                                                            damping_yz, second.laplacian());
        Real* const to = march.last + at - Radius * a.layout.plane;
        if (is_near_source && survey.has_source_in(i - Radius))
          result = survey.inject(1, i - Radius, j, k, result);
        if (has_whole_result) {
          *reinterpret_cast<Piece<Real>*>(to) = result;
        } else {
          stencil::store_piece(to - k, k, box, result);
        }
      }
      Queue::push(fields, first.centre());
      Queue::push(courants, c);
    }
    first.start(a.weights, input);
  }
}

}  // namespace acoustic
