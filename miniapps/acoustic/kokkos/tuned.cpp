#include "miniapps/acoustic/kokkos/tuned.hpp"

#include "miniapps/acoustic/flat_march.hpp"
#include "miniapps/acoustic/plane_queue.hpp"
#include "miniapps/common/kokkos/runtime.hpp"
#include "miniapps/stencil/openmp/denormals.hpp"
#include "miniapps/stencil/openmp/strips.hpp"

namespace acoustic {
namespace {

using miniapp::kokkos::is_on_host;
using miniapp::kokkos::Team;
using stencil::divide_up;
using stencil::load_piece;
using Range = Kokkos::RangePolicy<Kokkos::IndexType<int>>;

constexpr const char* label = "acoustic::sweep_tuned";
constexpr std::array march_lengths{128, 64, 256, 512, 176, 32, 90};

/// An exact division has a branch, so a thread's four would take turns. Kokkos has no quick
/// reciprocal, but from version 4.1 on it has a quick reciprocal root.
struct QuickReciprocal : ExactReciprocal {
  using ExactReciprocal::operator();
#if KOKKOS_VERSION >= 40100
  KOKKOS_FORCEINLINE_FUNCTION float operator()(float x) const {
    const float root = Kokkos::rsqrt(x);
    return refined(x, root * root);
  }
#endif
};

/// On a GPU a team takes a tile of y and z, and marches along x as the CUDA kernel does. Kokkos has
/// no asynchronous copies, so the next plane waits in registers while this one is in scratch
/// memory. OT2 is compiled apart, since even a load that is skipped makes a thread wait for those.
template <class Real, int Radius, bool IsOt2>
struct TileMarch {
  static constexpr int rows = 16;
  static constexpr int pieces = 16;
  using Queue = PlaneQueue<Real, Radius>;
  static constexpr int threads = rows * pieces;
  static constexpr int stride = pieces + 2 * Queue::rim;
  static constexpr int size = (rows + 2 * Radius) * stride;  ///< of a tile with its halo
  static constexpr int turns = divide_up(size, threads);
  using Memory = std::array<std::array<Piece<Real>, size>, 2>;

  Operands<Real> a;
  Box box;
  int planes;
  int first_k = stencil::round_down(box.low[2], Queue::width);
  int along_z = divide_up(box.high[2] - first_k, pieces* Queue::width);
  int along_y = divide_up(box.side(1), rows);

  void launch() const {
    const int count = along_z * along_y * divide_up(box.side(0), planes);
    constexpr int resident = Radius <= 4 ? 2 : 1;
    Kokkos::parallel_for(label, miniapp::kokkos::teams<threads, resident, Memory>(count), *this);
  }

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    auto& tiles = miniapp::kokkos::scratch_of<Memory>(team);
    const int thread = team.team_rank();
    const int i0 = box.low[0] + team.league_rank() / (along_z * along_y) * planes;
    const int j0 = box.low[1] + team.league_rank() / along_z % along_y * rows;
    const int k0 = first_k + team.league_rank() % along_z * pieces * Queue::width;
    const int end = std::min(i0 + planes, box.high[0]);
    const int j = j0 + thread / pieces;
    const int k = k0 + thread % pieces * Queue::width;
    const int mine = (thread / pieces + Radius) * stride + thread % pieces + Queue::rim;
    const bool is_inside = j < box.high[1] && k < box.high[2];
    const bool is_correction = !IsOt2 && a.pass == Pass::correction;

    std::array<int, turns> offsets{};  // in a plane, of the pieces that this thread fetches
    UNROLL
    for (int turn = 0; turn < turns; ++turn) {
      const int n = turn * threads + thread;
      const int row = j0 - Radius + n / stride;
      const int first = k0 + (n % stride - Queue::rim) * Queue::width;
      const bool is_needed = n < size && row < box.high[1] + Radius && first < box.high[2] + Radius;
      offsets[turn] =
          static_cast<int>(is_needed ? a.layout.offset(0, row, first) : a.layout.offset(0, j0, k0));
    }
    // A thread outside the box loads another's piece, since a load under a condition would be
    // waited for at once.
    const auto own =
        static_cast<int>(is_inside ? a.layout.offset(0, j, k) : a.layout.offset(0, j0, k0));
    struct {
      std::array<Piece<Real>, turns> tile;
      Piece<Real> c, before;
      Real along_x;
    } next;
    // What it takes to complete the plane i.
    const auto fetch = [&](int i) {
      const Real* const plane = a.input + (i + Radius) * a.layout.plane;
      UNROLL
      for (int turn = 0; turn < turns; ++turn) next.tile[turn] = load_piece(plane + offsets[turn]);
      const std::int64_t at = std::max(i, i0) * a.layout.plane + own;
      next.c = load_piece(a.courant + at);
      next.before = load_piece(a.output + at);
      next.along_x = a.damping[0][std::max(i, i0)];
    };
    fetch(i0 - 2 * Radius);

    const Piece<Real> damping_yz =
        is_inside && !is_correction ? damping_yz_of(a.damping, j, k) : Piece<Real>{};
    Queue queue;
    UNROLL_BY(Radius <= 4 ? Radius : 1)
    for (int i = i0 - 2 * Radius; i < end; ++i) {
      auto& tile = tiles[i & 1];
      UNROLL
      for (int turn = 0; turn < turns; ++turn) {
        if (turn * threads + thread < size) tile[turn * threads + thread] = next.tile[turn];
      }
      const Piece<Real> c = next.c;
      const Piece<Real> before = next.before;
      const Real along_x = next.along_x;
      fetch(std::min(i + 1, end - 1));
      team.team_barrier();
      queue.add(a.weights, tile[mine]);
      if (is_inside && i >= i0) {
        const std::int64_t at = i * a.layout.plane + own;
        Piece<Real> u = queue.centre();
        if (!IsOt2 && a.pass == Pass::ot4) u = load_piece(a.u + at);
        u = is_correction ? correct_piece(u, c, queue.laplacian())
                          : advance_piece<QuickReciprocal>(u, before, c, along_x, damping_yz,
                                                           queue.laplacian());
        stencil::store_piece(a.output + at - k, k, box, u);
      }
      queue.start(a.weights, [&](int y, int z) { return tile[mine + y * stride + z]; });
    }
  }
};

/// On a 2-D grid the threads of a GPU share nothing.
template <class Real, int Radius>
struct FlatMarch {
  static constexpr int width = Piece<Real>::width;
  static constexpr int rows = 8;

  Operands<Real> a;
  Box box;
  int first_k = stencil::round_down(box.low[2], width);
  int along_z = divide_up(box.high[2] - first_k, width);

  KOKKOS_FUNCTION void operator()(int n) const {
    const int from = box.low[0] + n / along_z * rows;
    march_flat<Radius>(a, box, from, std::min(from + rows, box.high[0]),
                       first_k + n % along_z * width);
  }
};

/// On a host an iteration walks along x in a strip that stays in the cache, and does its rows in
/// vectors.
template <class Real, int Radius, bool IsCorrection>
struct StripWalk {
  Operands<Real> operands;
  stencil::Strips strips;

  void operator()(int n) const {
    const stencil::FlushDenormals flush;
    const Operands<Real> mine = operands;  // which no store can change
    const Box strip = strips[n];
    for (int i = strip.low[0]; i < strip.high[0]; ++i) {
      for (int j = strip.low[1]; j < strip.high[1]; ++j) {
#pragma omp simd
        for (int k = strip.low[2]; k < strip.high[2]; ++k)
          sweep_point<Radius, IsCorrection>(mine, i, j, k);
      }
    }
  }
};

template <class Real, int Radius>
void sweep(const Operands<Real>& a, const Box& box, std::size_t tuning) {
  if constexpr (is_on_host) {
    const stencil::Strips strips(box, (2.0 * Radius + 3) * sizeof(Real));
    const Range all(0, strips.count());
    if (a.pass == Pass::correction)
      return Kokkos::parallel_for(label, all, StripWalk<Real, Radius, true>{a, strips});
    Kokkos::parallel_for(label, all, StripWalk<Real, Radius, false>{a, strips});
  } else if (a.layout.is_flat()) {
    const FlatMarch<Real, Radius> kernel{a, box};
    Kokkos::parallel_for(label, Range(0, kernel.along_z * divide_up(box.side(0), kernel.rows)),
                         kernel);
  } else {
    const int planes = divide_up(box.side(0), divide_up(box.side(0), march_lengths.at(tuning)));
    a.pass == Pass::ot2 ? TileMarch<Real, Radius, true>{a, box, planes}.launch()
                        : TileMarch<Real, Radius, false>{a, box, planes}.launch();
  }
}

}  // namespace

std::vector<std::string> kokkos_tunings() {
  std::vector<std::string> names(is_on_host ? 0 : march_lengths.size());
  for (std::size_t n = 0; n < names.size(); ++n)
    names[n] = "marches of " + std::to_string(march_lengths.at(n)) + " planes";
  return names;
}

template <class Real>
void sweep_tuned_with_kokkos(int radius, const Operands<Real>& operands, const Box& box,
                             std::size_t tuning) {
  with_radius(radius, [&](auto r) { sweep<Real, decltype(r)::value>(operands, box, tuning); });
}

template void sweep_tuned_with_kokkos(int, const Operands<float>&, const Box&, std::size_t);
template void sweep_tuned_with_kokkos(int, const Operands<double>&, const Box&, std::size_t);

}  // namespace acoustic
