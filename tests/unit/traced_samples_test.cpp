#include <gtest/gtest.h>

#include "sources/sampler/thinned.hpp"

namespace sonde::sampler {
namespace {

TEST(ThinnedSamples, ALongRunStaysCoveredInBoundedMemory) {
  constexpr core::Ticks steps = 100'000;
  constexpr std::uint64_t long_wait = 1'000'000;
  ThinnedSamples samples(1000, std::pmr::new_delete_resource());
  for (core::Ticks at = 0; at < steps; ++at) {
    samples.add({at, 5, at < steps / 4 ? 1U : 2U, 0, false});
    samples.add({at, 1, 3, 1, false});
    if (at == 7) samples.add({at, long_wait, 4, 0, true});
    ASSERT_LT(samples.kept().size(), 1000U);
  }
  std::map<core::PathId, double> ns;
  for (const core::TimedSample& one : samples.kept()) {
    ns[one.stack] += static_cast<double>(one.ns);
    EXPECT_EQ(one.track, one.stack == 3 ? 1 : 0);
    EXPECT_EQ(one.stack == 4, one.is_blocked && one.at == 7);
  }
  EXPECT_NEAR(ns[1], 125'000, 5000);
  EXPECT_NEAR(ns[2], 375'000, 5000);
  EXPECT_NEAR(ns[3], 100'000, 5000);
  EXPECT_EQ(ns[4], long_wait);
}

}  // namespace
}  // namespace sonde::sampler
