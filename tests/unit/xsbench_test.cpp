#include <omp.h>

#include <cmath>

#include "miniapps/common/errors.hpp"
#include "miniapps/xsbench/openmp/sweep.hpp"
#include "miniapps/xsbench/physics.hpp"
#include "tests/unit/xsbench_variants.hpp"

namespace xsbench {
namespace {

using testing::HasSubstr;
using testing::Optional;

const VariantChecks openmp(make_openmp_backend, {});

TEST(XsbenchOpenmp, PlainVariants) { openmp.plain_variants(); }
TEST(XsbenchOpenmp, History) { openmp.history(); }
TEST(XsbenchOpenmp, OffsetsPast32Bits) { openmp.offsets_past_32_bits(); }

TEST(XsbenchOpenmp, AnyNumberOfThreads) {
  const int before = omp_get_max_threads();
  for (const int threads : {1, 7}) {
    omp_set_num_threads(threads);
    openmp.check({Mode::event, small_nuclides, 700, 9000}, {Grid::unionized, 1, 6});
    openmp.check({Mode::event, small_nuclides, 700, 9000}, {Grid::hash, 1400, tuned_variant});
  }
  omp_set_num_threads(before);
}

void check_tuned(Simd simd) {
  try {
    choose_sweep(simd);
  } catch (const miniapp::MissingResource& lack) {
    GTEST_SKIP() << lack.what();
  }
  openmp.tuned(simd);
}

TEST(XsbenchOpenmp, TunedBaseline) { check_tuned(Simd::baseline); }
TEST(XsbenchOpenmp, TunedAvx2) { check_tuned(Simd::avx2); }
TEST(XsbenchOpenmp, TunedAvx512) { check_tuned(Simd::avx512); }

TEST(Xsbench, SkippingEqualsDrawing) {
  Random drawn{42};
  for (std::uint64_t draws = 0; draws < 300; ++draws, drawn.draw()) {
    ASSERT_EQ(Random{42}.after(draws).state, drawn.state);
  }
}

TEST(Xsbench, MaterialsChangeExactlyAtTheirBounds) {
  EXPECT_EQ(pick_material(0), 1);
  EXPECT_EQ(pick_material(1), fuel);
  for (int material = 1; material < material_count; ++material) {
    const double bound = material_bounds()[material];
    EXPECT_EQ(pick_material(std::nextafter(bound, 0)), material);
    EXPECT_EQ(pick_material(bound), (material + 1) % material_count);
  }
}

TEST(Xsbench, SizesAre64Bit) {
  EXPECT_EQ(dataset_bytes({Mode::event, small_nuclides}, {}), 252'107'056);
  // 355 x 355 x 17,041 indices are past 2^31.
  EXPECT_EQ(dataset_bytes({Mode::event, large_nuclides, 17041}, {}), 8'929'189'452);
}

TEST(Xsbench, GridsAgreeOnPointsAndAtTheEnds) {
  const Problem problem{Mode::event, small_nuclides, 400};
  const Dataset unionized = make_dataset(problem, {Grid::unionized});
  const Dataset hashed = make_dataset(problem, {Grid::hash, 1000});
  const DataView with_union = unionized.view();
  const DataView with_hash = hashed.view();
  const auto expect_interval = [&](double energy, int expected) {
    EXPECT_EQ(IntervalFinder<Grid::unionized>(with_union, energy)(5), expected);
    EXPECT_EQ(IntervalFinder<Grid::nuclide>(with_union, energy)(5), expected);
    EXPECT_EQ(IntervalFinder<Grid::hash>(with_hash, energy)(5), expected);
  };
  expect_interval(0, 0);
  expect_interval(1, 398);
  for (int point = 0; point < 400; ++point) {
    const double energy = with_union.points_of(5)[point].energy;
    expect_interval(energy, std::min(point, 398));
    expect_interval(std::nextafter(energy, 0), std::max(point - 1, 0));
  }
}

TEST(Xsbench, TheComparisonCatchesWhatTheChecksumCannot) {
  const Problem problem{Mode::event, small_nuclides, 20, 100};
  const Dataset data = make_dataset(problem, {Grid::nuclide});
  const Answer right = reference_answer(problem, data.view(), {0, 100}, 0);
  const auto after = [&](auto damage) {
    Answer wrong = right;
    damage(wrong);
    return difference(wrong, right);
  };
  EXPECT_THAT(after([](Answer& a) { a.observations[7].xs[3] += 1e-8; }),
              Optional(HasSubstr("channel 3")));
  EXPECT_THAT(after([](Answer& a) { a.observations[7].xs[1] = NAN; }),
              Optional(HasSubstr("channel 1")));
  EXPECT_THAT(after([](Answer& a) { a.observations[7] = a.observations[8]; }),
              Optional(HasSubstr("missing")));
  EXPECT_THAT(after([](Answer& a) { a.observations.pop_back(); }),
              Optional(HasSubstr("99 of the watched")));
  EXPECT_THAT(after([](Answer& a) { ++a.score; }), Optional(HasSubstr("scores add up")));
}

}  // namespace
}  // namespace xsbench
