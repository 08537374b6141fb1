#include <gmock/gmock.h>

#include <cmath>

#include "miniapps/xsbench/physics.hpp"

namespace xsbench {
namespace {

TEST(Xsbench, SizesAre64Bit) {
  EXPECT_EQ(dataset_bytes({small_nuclides}), 252'107'056);
  // 355 x 355 x 17,041 indices are past 2^31.
  EXPECT_EQ(dataset_bytes({large_nuclides, 17041}), 8'929'189'452);
}

TEST(Xsbench, GridsAgreeOnPointsAndAtTheEnds) {
  const Dataset unionized = make_dataset({small_nuclides, 400, Grid::unionized});
  const Dataset hashed = make_dataset({small_nuclides, 400, Grid::hash, 1000});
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

}  // namespace
}  // namespace xsbench
