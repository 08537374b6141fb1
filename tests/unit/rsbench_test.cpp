#include <gmock/gmock.h>

#include "miniapps/rsbench/reference.hpp"
#include "miniapps/rsbench/tuned.hpp"

namespace rsbench {
namespace {

using testing::DoubleNear;

/// The values are from an independent program.
TEST(Rsbench, TheReferenceGivesTheKnownFirstLookup) {
  const Dataset data = make_dataset({.nuclides = small_nuclides});
  EXPECT_EQ(data.nuclides[0].windows, 108);
  EXPECT_EQ(data.windows[108].first_pole, 1007);
  Random random = event_stream(0);
  const Sample sample = draw_sample(random);
  EXPECT_NEAR(sample.energy, 0.545872186911167, 1e-15);
  EXPECT_THAT(reference_for(data).evaluate(sample).xs,
              testing::ElementsAre(DoubleNear(20186.3387, 1e-4), DoubleNear(13896.0983, 1e-4),
                                   DoubleNear(44417.7117, 1e-4), DoubleNear(6290.2404, 1e-4), 0));
}

TEST(Rsbench, AnEnergyOfOneIsInTheLastWindow) {
  for (int windows = 1; windows < 300; ++windows) {
    EXPECT_EQ((Nuclide{{}, 1.0 / windows, 0, windows}.window_of(1)), windows - 1);
  }
}

TEST(Rsbench, TunedPhasesKeepDoublePrecision) {
  for (int step = 0; step <= 1000; ++step) {
    const double x = step / 1000.0;
    const auto expected = [&](int wave) { return (Complex{0.6, -0.8} * phase_factor(wave, x)).re; };
    EXPECT_NEAR(turned<0>(0.6, -0.8, x), expected(0), 1e-15);
    EXPECT_NEAR(turned<1>(0.6, -0.8, x), expected(1), 2e-15);
    EXPECT_NEAR(turned<2>(0.6, -0.8, x), expected(2), 2e-15);
    EXPECT_NEAR(turned<3>(0.6, -0.8, x), expected(3), 2e-15);
  }
}

/// Where the series cancels, the reference allows more; but fp32 would fail in most lookups.
TEST(Rsbench, TheComparisonWouldCatchSinglePrecision) {
  const Workload work{Mode::event, 2000};
  const Expected right = reference_answer(reference_for(make_dataset({})), work, {0, 2000}, 0);
  const auto caught = std::ranges::count_if(right.lookups, [](const Expected::Lookup& lookup) {
    Observation rounded = static_cast<const Observation&>(lookup);
    for (double& xs : rounded.xs) xs *= 1 + 0x1p-24;
    return difference({0, {rounded}}, {0, 0, {lookup}}).has_value();
  });
  EXPECT_GT(caught, 1000);
}

}  // namespace
}  // namespace rsbench
