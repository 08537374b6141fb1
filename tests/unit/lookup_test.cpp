// The OpenMP variants of XSBench and rsbench, and the parts that the two share.
#include <omp.h>

#include <cmath>

#include "miniapps/common/errors.hpp"
#include "tests/unit/lookup_variants.hpp"

namespace lookup {
namespace {

using testing::HasSubstr;
using testing::Optional;

TEST(LookupOpenmp, XsbenchPlain) { VariantChecks().xsbench_plain(); }
TEST(LookupOpenmp, RsbenchPlain) { VariantChecks().rsbench_plain(); }
TEST(LookupOpenmp, OffsetsPast32Bits) { VariantChecks().offsets_past_32_bits(); }

TEST(LookupOpenmp, AnyNumberOfThreads) {
  const int before = omp_get_max_threads();
  for (const int threads : {1, 7}) {
    omp_set_num_threads(threads);
    for (const int strategy : {fully_sorted, tuned_variant}) {
      VariantChecks().check(xsbench::Problem{small_nuclides, 700, xsbench::Grid::hash, 1400},
                            {Mode::event, 9000}, strategy);
    }
  }
  omp_set_num_threads(before);
}

void check_tuned(Simd simd) {
  try {
    settle_simd(simd);
  } catch (const miniapp::MissingResource& lack) {
    GTEST_SKIP() << lack.what();
  }
  VariantChecks({}, simd).xsbench_tuned();
  VariantChecks({}, simd).xsbench_steep_segments();
  VariantChecks({}, simd).rsbench_tuned();
}

TEST(LookupOpenmp, TunedBaseline) { check_tuned(Simd::baseline); }
TEST(LookupOpenmp, TunedAvx2) { check_tuned(Simd::avx2); }
TEST(LookupOpenmp, TunedAvx512) { check_tuned(Simd::avx512); }

TEST(Lookup, PiecesOfAHugeRunAreEvenAndAdjoin) {
  constexpr std::uint64_t size = 1'000'000'000'000'000'000;
  std::uint64_t next = 0;
  for (int piece = 0; piece < 999; ++piece) {
    const Batch part = piece_of(size, piece, 999);
    ASSERT_EQ(part.first, next);
    ASSERT_LE(part.size - size / 999, 1);
    next += part.size;
  }
  EXPECT_EQ(next, size);
}

TEST(Lookup, SkippingEqualsDrawing) {
  Random drawn{42};
  for (std::uint64_t draws = 0; draws < 300; ++draws, drawn.draw()) {
    ASSERT_EQ(Random{42}.after(draws).state, drawn.state);
  }
}

TEST(Lookup, MaterialsChangeExactlyAtTheirBounds) {
  EXPECT_EQ(pick_material(0), 1);
  EXPECT_EQ(pick_material(1), fuel);
  for (int material = 1; material < material_count; ++material) {
    const double bound = material_bounds()[material];
    EXPECT_EQ(pick_material(std::nextafter(bound, 0)), material);
    EXPECT_EQ(pick_material(bound), (material + 1) % material_count);
  }
}

TEST(Lookup, TheComparisonCatchesWhatTheChecksumCannot) {
  const auto data = xsbench::make_dataset({small_nuclides, 20, xsbench::Grid::nuclide});
  const Expected right = reference_answer(reference_for(data), {Mode::event, 100}, {0, 100}, 0);
  const auto after = [&](auto damage) {
    Answer wrong{right.score, {right.lookups.begin(), right.lookups.end()}};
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
}  // namespace lookup
