// What transfer concludes from its timings.
#include <gmock/gmock.h>

#include <cmath>

#include "miniapps/transfer/pipeline.hpp"
#include "miniapps/transfer/sweep.hpp"

namespace transfer {
namespace {

TEST(Transfer, HalfTheBandwidthIsAtLatencyTimesBandwidth) {
  std::vector<Sample> samples;
  for (int power = 2; power < 38; ++power) {
    const double bytes = std::ldexp(1, power);
    samples.push_back({bytes, 7e-6 + bytes / 50e9});
  }
  const Curve curve = read_curve(samples);
  EXPECT_NEAR(curve.latency, 7e-6, 1e-9);
  EXPECT_NEAR(curve.peak, 50e9, 1e6);
  EXPECT_NEAR(curve.half_bandwidth_bytes, 350'000, 10);
  EXPECT_EQ(read_curve(std::span(samples).first(1)).half_bandwidth_bytes, 4);
}

TEST(Transfer, TheIdealPipeline) {
  const Stages stages{2, 3, 2};
  EXPECT_DOUBLE_EQ(ideal_seconds(stages, 8, 4, 2), 3.5);
  EXPECT_DOUBLE_EQ(ideal_seconds(stages, 8, 4, 1), 4);  // one engine does both directions
  EXPECT_DOUBLE_EQ(ideal_seconds({1, 1, 1}, 100, 2, 2), 1.5);
  EXPECT_DOUBLE_EQ(ideal_seconds(stages, 8, 1, 2), 7);
  EXPECT_DOUBLE_EQ(ideal_seconds(stages, 1, 4, 2), 7);
}

}  // namespace
}  // namespace transfer
