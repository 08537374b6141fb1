// Decomposition and halo plans, with all ranks played in one process; acoustic's coefficients.
#include <gmock/gmock.h>

#include <map>
#include <random>

#include "miniapps/acoustic/flat_march.hpp"
#include "miniapps/acoustic/problem.hpp"
#include "miniapps/common/errors.hpp"
#include "miniapps/stencil/openmp/fields.hpp"
#include "miniapps/stencil/openmp/strips.hpp"

namespace {

using namespace stencil;

template <class Visit>
void for_points(const Box& box, Visit visit) {
  for (int n = 0; n < box.points(); ++n) visit(box.point(n));
}

TEST(Decomposition, IsNearlyCubicAndLowerRanksTakeTheRemainder) {
  EXPECT_EQ(decompose({100, 100, 100}, 2, 0, 2).ranks, (Index3{2, 1, 1}));
  EXPECT_EQ(decompose({100, 100, 100}, 2, 0, 8).ranks, (Index3{2, 2, 2}));
  EXPECT_EQ(decompose({100, 100, 100}, 2, 0, 12).ranks, (Index3{3, 2, 2}));
  EXPECT_EQ(decompose({10, 10, 1000}, 2, 0, 7).ranks, (Index3{1, 1, 7}));
  EXPECT_EQ(decompose({11, 5, 5}, 2, 1, 3).owned, (Box{{4, 0, 0}, {8, 5, 5}}));
  EXPECT_EQ(decompose({11, 5, 5}, 2, 2, 3).owned, (Box{{8, 0, 0}, {11, 5, 5}}));
  EXPECT_THROW(decompose({12, 12, 12}, 4, 0, 5), miniapp::BadInput);
}

/// Each rank's memory holds, for the points that it has, their place in the whole grid.
class Exchange {
 public:
  Exchange(const Index3& grid, int ranks, Footprint footprint, HaloMode mode)
      : grid_{{}, grid}, footprint_(footprint) {
    for (int rank = 0; rank < ranks; ++rank) {
      const Domain domain = decompose(grid, footprint.depth, rank, ranks);
      Rank& mine = ranks_.emplace_back(Rank{domain, plan_halo(domain, footprint, mode), {}});
      for_points({{}, domain.owned.sides()}, [&](Index3 at) { mine.memory[at] = mine.global(at); });
    }
  }

  /// A rank sends a round's messages, and goes on to the next once it has all of its own.
  void run() {
    std::map<std::array<int, 3>, std::vector<Index3>> under_way;  // by sender, receiver and tag
    for (bool has_moved = true; std::exchange(has_moved, false);) {
      for (int me = 0; me < std::ssize(ranks_); ++me) {
        Rank& rank = ranks_[me];
        if (rank.rounds_done == rank.plan.rounds.size()) continue;
        const Round& round = rank.plan.rounds[rank.rounds_done];
        if (!std::exchange(rank.has_sent, true)) {
          has_moved = true;
          for (const Parcel& parcel : round.sends) {
            auto& message = under_way[{me, parcel.peer, parcel.tag}];
            for_points(parcel.box, [&](Index3 at) { message.push_back(rank.value(at)); });
          }
        }
        const auto has_come = [&](const Parcel& p) {
          return under_way.contains({p.peer, me, p.tag});
        };
        if (!std::ranges::all_of(round.receives, has_come)) continue;
        for (const Parcel& parcel : round.receives) {
          const auto message = under_way.extract({parcel.peer, me, parcel.tag}).mapped();
          ASSERT_EQ(message.size(), parcel.box.points());
          ASSERT_LE(parcel.offset + message.size(), rank.plan.buffer_size);
          for (unsigned n = 0; n < message.size(); ++n)
            rank.memory[parcel.box.point(n)] = message[n];
        }
        ++rank.rounds_done;
        rank.has_sent = false;
        has_moved = true;
      }
    }
    EXPECT_TRUE(under_way.empty());
  }

  /// How many of the points that these boxes read are not in their rank's memory.
  [[nodiscard]] int missing_for(std::vector<Box> HaloPlan::*boxes) const {
    int missing = 0;
    for (const Rank& rank : ranks_) {
      for (const Box& box : rank.plan.*boxes) {
        for_points(box.grown(footprint_.depth), [&](Index3 at) {
          int axes_off = 0;
          for (int axis = 0; axis < 3; ++axis) {
            if (at[axis] < box.low[axis] || at[axis] >= box.high[axis]) ++axes_off;
          }
          const auto [i, j, k] = rank.global(at);
          const bool is_read =
              axes_off <= (footprint_.has_edges ? 2 : 1) && grid_.contains(i, j, k);
          if (is_read && rank.value(at) != rank.global(at)) ++missing;
        });
      }
    }
    return missing;
  }

  [[nodiscard]] bool updates_each_point_once() const {
    std::vector<int> updates(grid_.points());
    for (const Rank& rank : ranks_) {
      for (const auto& boxes : {rank.plan.interior, rank.plan.boundary}) {
        for (const Box& box : boxes) {
          for_points(box, [&](Index3 at) {
            const auto [i, j, k] = rank.global(at);
            ++updates.at(grid_.position(i, j, k));
          });
        }
      }
    }
    return std::ranges::count(updates, 1) == grid_.points();
  }

 private:
  struct Rank {
    Domain domain;
    HaloPlan plan;
    std::map<Index3, Index3> memory;
    std::size_t rounds_done = 0;
    bool has_sent = false;

    [[nodiscard]] Index3 global(const Index3& at) const {
      return {at[0] + domain.owned.low[0], at[1] + domain.owned.low[1],
              at[2] + domain.owned.low[2]};
    }
    [[nodiscard]] Index3 value(const Index3& at) const {
      return memory.contains(at) ? memory.at(at) : Index3{-9, -9, -9};
    }
  };

  Box grid_;
  Footprint footprint_;
  std::vector<Rank> ranks_;
};

void check_exchange(const Index3& grid, int ranks, Footprint footprint, HaloMode mode) {
  SCOPED_TRACE(testing::PrintToString(
      std::tuple(grid, ranks, footprint.depth, footprint.has_edges, static_cast<int>(mode))));
  Exchange exchange(grid, ranks, footprint, mode);
  EXPECT_TRUE(exchange.updates_each_point_once());
  const int missing_at_first = exchange.missing_for(&HaloPlan::interior);
  EXPECT_EQ(missing_at_first == 0, mode >= HaloMode::overlap);
  exchange.run();
  EXPECT_EQ(exchange.missing_for(&HaloPlan::interior) + exchange.missing_for(&HaloPlan::boundary),
            0);
}

TEST(HaloPlan, EveryModeBringsAllThatIsRead) {
  std::mt19937 random(1);
  const auto side = [&] { return static_cast<int>(14 + random() % 6); };
  for (const int ranks : {2, 3, 7, 8, 12, 27}) {
    for (const HaloMode mode :
         {HaloMode::basic, HaloMode::diag, HaloMode::diag2, HaloMode::overlap, HaloMode::full}) {
      check_exchange({side(), side(), side()}, ranks, {1, false}, mode);
      check_exchange({side(), side(), side()}, ranks, {2, true}, mode);
    }
  }
  check_exchange({3, 3, 400}, 3, {4, false}, HaloMode::overlap);  // with slabs widened along z
}

TEST(Strips, CoverTheBoxEvenlyForAnyThreads) {
  const int before = omp_get_max_threads();
  const Box box{{-2, 3, 1}, {301, 130, 900}};
  for (const int threads : {1, 2, 7, 16}) {
    omp_set_num_threads(threads);
    const Strips strips(box, 44);
    std::int64_t points = 0;
    for (int n = 0; n < strips.count(); ++n) points += strips[n].within(box).points();
    EXPECT_EQ(points, box.points());
    EXPECT_EQ(strips.count() % threads, 0);
  }
  omp_set_num_threads(before);
}

TEST(Acoustic, WeightsDifferentiatePolynomialsUpToTheirOrder) {
  using testing::DoubleEq;
  EXPECT_THAT(acoustic::derivative_weights(4),
              testing::ElementsAre(DoubleEq(-205.0 / 72), DoubleEq(8.0 / 5), DoubleEq(-1.0 / 5),
                                   DoubleEq(8.0 / 315), DoubleEq(-1.0 / 560)));
  for (int radius = 1; radius <= 8; ++radius) {
    const std::vector<double> weights = acoustic::derivative_weights(radius);
    for (int power = 2; power <= 2 * radius; power += 2) {
      double sum = 0;
      for (int k = 1; k <= radius; ++k) sum += 2 * weights[k] * std::pow(k, power);
      EXPECT_NEAR(sum, power == 2 ? 2 : 0, 1e-15 * std::pow(radius, power));
    }
  }
}

/// Runs every thread of the GPU's 2-D kernel on the host, in arrays that are laid out as on a GPU.
template <class Real, int Radius>
void check_flat_march(acoustic::Pass pass, const stencil::Box& box) {
  SCOPED_TRACE(testing::Message() << sizeof(Real) << " bytes, radius " << Radius << ", pass "
                                  << int(pass));
  miniapp::Device gpu;
  gpu.gpu = 0;
  acoustic::Setup<Real> setup;
  setup.plan = stencil::plan_fields(gpu, sizeof(Real), {9, 1, 30}, {2 * Radius, true, true}, 0);
  setup.plan.sizes.assign(acoustic::damping_z + 1, setup.plan.layout.size());
  setup.weights = {{-3, 1.5, -0.25, 0.125, -0.5, 0.75, 0.25, -1, 2}, 0.5, 0};
  const stencil::OpenmpFields<Real> marched(setup.plan);
  const stencil::OpenmpFields<Real> plain(setup.plan);
  std::mt19937 random(Radius);
  for (stencil::Array array = 0; array <= acoustic::damping_z; ++array) {
    for (std::size_t n = 0; n < setup.plan.layout.size(); ++n)
      marched.data(array)[n] = plain.data(array)[n] =
          std::uniform_real_distribution<Real>()(random);
  }
  marched.data(acoustic::damping_y)[acoustic::damping_margin] =
      plain.data(acoustic::damping_y)[acoustic::damping_margin] = 0;

  constexpr int width = stencil::Piece<Real>::width;
  for (int i = box.low[0]; i < box.high[0]; i += 4) {
    for (int k = stencil::round_down(box.low[2], width); k < box.high[2]; k += width) {
      acoustic::march_flat<Radius>(operands_of(pass, setup, marched), box, i,
                                   std::min(i + 4, box.high[0]), k);
    }
  }
  const auto sweep = pass == acoustic::Pass::correction
                         ? acoustic::sweep_point<Radius, true, Real>
                         : acoustic::sweep_point<Radius, false, Real>;
  for (unsigned n = 0; n < box.points(); ++n)
    sweep(operands_of(pass, setup, plain), box.point(n)[0], 0, box.point(n)[2]);
  const auto output = [&](const auto& fields) {
    return std::vector<double>(fields.data(output_of(pass)),
                               fields.data(output_of(pass)) + setup.plan.layout.size());
  };
  EXPECT_THAT(output(marched), testing::Pointwise(testing::DoubleNear(1e-5), output(plain)));
}

TEST(Acoustic, TheMarchOfA2dGridUpdatesItsBoxAsThePlainSweepDoes) {
  using acoustic::Pass;
  const stencil::Box all{{0, 0, 0}, {9, 1, 30}};
  for (const auto& [pass, box] : {std::pair(Pass::ot2, all),
                                  {Pass::ot4, {{2, 0, 3}, {7, 1, 21}}},
                                  {Pass::correction, all.grown({1, 0, 1})}}) {
    check_flat_march<float, 1>(pass, box);
    check_flat_march<float, 5>(pass, box);
    check_flat_march<double, 8>(pass, box);
  }
}

}  // namespace
