// Charging the GPU's work to its launches, on plain records.
#include "tests/unit/gpu_helpers.hpp"

namespace {

using namespace sonde::gpu;
using sonde::core::PathId;
using testing::ElementsAre;

/// Paths 1 and 2 are at the top; 10 to 19 are under 1, and 20 to 29 under 2.
PathId parent_of(PathId path) { return path / 10; }

Record kernel(CorrelationId id, std::uint64_t start_ns, std::uint64_t end_ns) {
  return {{Kind::kernel, "_Z4stepi"}, id, 0, start_ns, end_ns};
}

class AttributionTest : public testing::Test {
 protected:
  AttributionTest() {
    attribution.track_busy_time(listener);
    attribution.listen(listener, true);
  }

  GpuAccumulator found() { return read_from(attribution, listener); }
  Totals kernels_of(PathId path) { return found().work[path][{Kind::kernel, "_Z4stepi"}]; }
  std::array<std::uint64_t, 3> losses() {
    const GpuAccumulator sums = found();
    return {sums.dropped, sums.invalid, sums.unmatched};
  }

  Attribution attribution{parent_of};
  Attribution::Listener listener = attribution.join().value();
};

TEST_F(AttributionTest, FollowsIdsWhateverTheOrderAndTheTimestamps) {
  attribution.launched(1, 10, false);
  attribution.launched(2, 20, false);
  attribution.completed(kernel(2, 1, 6));  // long before any launch
  attribution.completed(kernel(1, 900, 1000));
  EXPECT_EQ(kernels_of(10), (Totals{1, 100, 0, 0, 894}));
  EXPECT_EQ(kernels_of(20), (Totals{1, 5, 0}));
  EXPECT_THAT(losses(), ElementsAre(0, 0, 0));
}

TEST_F(AttributionTest, ACopyIsFoundByItsRuntimeId) {
  attribution.launched(7, 10, false);
  const Activity copy{Kind::copy, "", Direction::to_device};
  attribution.completed({copy, 8, 7, 10, 30, 4096});
  EXPECT_EQ(found().work[10][copy], (Totals{1, 20, 4096}));
}

TEST_F(AttributionTest, CountsWhatItCannotUse) {
  attribution.launched(1, 10, true);
  attribution.completed(kernel(1, 0, 0));
  attribution.completed(kernel(1, 50, 40));
  attribution.completed(kernel(1, 50, 50));
  attribution.completed(kernel(99, 1, 2));
  attribution.dropped(5);
  EXPECT_EQ(kernels_of(10), (Totals{3, 0, 0, 2}));
  EXPECT_THAT(losses(), ElementsAre(5, 2, 1));
}

TEST_F(AttributionTest, WorkBelongsToWhoListenedAtItsLaunch) {
  const Attribution::Listener later = attribution.join().value();
  attribution.launched(1, 10, false);
  attribution.listen(listener, false);
  attribution.listen(later, true);
  attribution.launched(2, 10, false);
  attribution.completed(kernel(1, 10, 11));
  attribution.completed(kernel(2, 20, 27));
  EXPECT_EQ(kernels_of(10).ns, 1);
  EXPECT_EQ(read_from(attribution, later).work[10].begin()->second.ns, 7);
}

TEST_F(AttributionTest, AGapFallsToTheLongVisitsThatLieInIt) {
  attribution.launched(1, 10, false);
  attribution.launched(2, 20, false, {{11, 5000, 3000}, {12, 700, 200}, {13, 150, 100}});
  attribution.completed(kernel(2, 2600, 2700));
  attribution.completed(kernel(1, 1000, 2000));
  EXPECT_EQ(found().gaps.idle_ns_by_path(), (Counts{{12, 400}, {13, 50}}));
  EXPECT_EQ(kernels_of(20).idle_before_ns, 150);
  EXPECT_TRUE(found().knows_gaps());

  attribution.completed(kernel(1, 2000, 2500));  // too late to take the gap back
  EXPECT_FALSE(found().knows_gaps());
}

TEST_F(AttributionTest, OverlapAndNarrowKernelsCountOnce) {
  attribution.launched(1, 10, true);
  attribution.completed({{Kind::copy, "", Direction::to_device}, 1, 0, 100, 200, 8});
  for (const std::uint64_t start : {150, 160, 400}) {
    Record record = kernel(1, start, start + 100);
    record.narrow_blocks = 3;
    attribution.completed(record);
  }
  const Totals totals = kernels_of(10);
  EXPECT_EQ(std::tuple(totals.overlap_ns, totals.narrow, totals.narrow_ns, totals.narrow_blocks),
            std::tuple(50, 1, 100, 3));
}

TEST_F(AttributionTest, CountersStandInForTheTimesOfTheirKernel) {
  const KernelCounts counts{.ns = 70, .dram_bytes = 9};
  attribution.launched(1, 10, false);
  attribution.counted(1, counts);
  attribution.completed(kernel(1, 0, 0));
  EXPECT_EQ(kernels_of(10), (Totals{.count = 1, .ns = 70, .counted = 1, .counts = counts}));
  EXPECT_THAT(losses(), ElementsAre(0, 0, 0));
}

TEST_F(AttributionTest, BusyTimeIsTheUnionAtEachLevel) {
  attribution.launched(1, 10, false);
  attribution.launched(2, 11, false);
  attribution.launched(3, 20, false);
  attribution.completed(kernel(2, 150, 250));
  attribution.completed(kernel(1, 100, 200));
  attribution.completed(kernel(3, 240, 300));
  Counts busy_ns;
  for (auto& [path, intervals] : found().busy) busy_ns[path] = intervals.length().value();
  EXPECT_EQ(busy_ns, (Counts{{0, 200}, {1, 150}, {10, 100}, {11, 100}, {2, 60}, {20, 60}}));
}

TEST_F(AttributionTest, AKernelThatHidesWorkIsCountedAndSpoilsTheGaps) {
  attribution.hides_work({"_Z4stepi"}, "Parents");
  attribution.hides_work({"_Z4stepi", "other"}, "Parents");  // as when a module is loaded again
  attribution.launched(1, 10, false);
  attribution.completed(kernel(1, 1, 2));
  EXPECT_EQ(found().omissions, (sonde::model::Omissions{{"Parents", 1}}));
  EXPECT_FALSE(found().knows_gaps());
}

TEST_F(AttributionTest, IdsThatDifferOnlyInTheirHighBitsAreDifferentLaunches) {
  constexpr CorrelationId high = (CorrelationId{1} << 32U) + 1;
  attribution.launched(1, 10, false);
  attribution.launched(high, 20, false);
  attribution.completed(kernel(high, 10, 17));
  attribution.completed(kernel(1, 1, 4));
  EXPECT_EQ(std::pair(kernels_of(10).ns, kernels_of(20).ns), std::pair(3UL, 7UL));
}

TEST_F(AttributionTest, HasRoomForSixteenListeners) {
  for (int others = 0; others < 15; ++others) ASSERT_TRUE(attribution.join());
  EXPECT_FALSE(attribution.join());
}

TEST(LaunchTable, KeepsWhatIsAwaitedAndForgetsWhatIsDone) {
  LaunchTable table(8);
  table.add(1, {11, 1, false});  // its record is late
  table.add(2, {22, 1, true});   // a graph, with more records to come
  ASSERT_TRUE(table.match(2));
  for (CorrelationId id = 3; id < 1000; ++id) {
    table.add(id, {33, 1, false});
    ASSERT_EQ(table.match(id).value().path, 33);
  }
  EXPECT_EQ(table.match(1).value().path, 11);
  EXPECT_EQ(table.match(2).value().path, 22);
  EXPECT_FALSE(table.match(3));
}

TEST(LaunchTable, IsBoundedWhenNoRecordEverComes) {
  LaunchTable table(8);
  for (CorrelationId id = 1; id <= 1000; ++id) table.add(id, {1, 1, false});
  int remembered = 0;
  for (CorrelationId id = 1; id <= 1000; ++id) remembered += table.match(id) ? 1 : 0;
  EXPECT_GE(remembered, 16);
  EXPECT_LE(remembered, 24);
}

TEST(IntervalUnion, IsExactUntilAnIntervalComesTooLate) {
  IntervalUnion intervals(4);
  for (std::uint64_t start = 10; start <= 1000; start += 10) {
    intervals.add(start + 2, start + 5);
    intervals.add(start, start + 3);
  }
  EXPECT_EQ(intervals.length(), 500);
  intervals.add(15, 18);
  EXPECT_EQ(intervals.length(), std::nullopt);
}

}  // namespace
