// Work in conditional nodes, and launches that get no record, on plain records.
#include "tests/unit/gpu_helpers.hpp"

namespace {

using namespace sonde::gpu;
using sonde::core::PathId;

constexpr std::uint64_t ms = 1'000'000;
constexpr std::uint32_t graph = 3;
constexpr std::uint32_t stream = 13;

class ReplaysTest : public testing::Test {
 protected:
  ReplaysTest() { attribution.listen(listener, true); }

  void replay(CorrelationId id, PathId path, std::uint64_t at_ms, bool begins_with_work = false) {
    attribution.launched(id, path, true);
    attribution.replayed({graph, id, 1, stream, at_ms * ms, begins_with_work}, path);
  }

  /// It takes a millisecond.
  void ran(const char* kernel, CorrelationId id, std::uint64_t at_ms, std::uint32_t of_graph,
           std::uint32_t on_stream) {
    Record record{{Kind::kernel, kernel}, id, 0, at_ms * ms, (at_ms + 1) * ms};
    record.context = 1;
    record.stream = on_stream;
    record.graph = of_graph;
    attribution.completed(record);
  }

  void bodies(std::initializer_list<std::uint64_t> at_ms) {
    for (const std::uint64_t at : at_ms) ran("body", 0, at, graph, 99);
  }

  Counts bodies_by_path(bool is_final = true) {
    Counts counts;
    for (auto& [path, work] : read_from(attribution, listener, is_final).work) {
      if (const auto count = work[{Kind::kernel, "body"}].count) counts[path] = count;
    }
    return counts;
  }

  std::vector<double> omitted() {
    std::vector<double> amounts;
    for (const auto& [what, amount] : read_from(attribution, listener).omissions)
      amounts.push_back(amount);
    return amounts;
  }

  /// Paths 10 to 19 are under 1, and 20 to 29 under 2.
  Attribution attribution{[](PathId path) { return path / 10; }};
  Attribution::Listener listener = attribution.join().value();
};

TEST_F(ReplaysTest, OneRegionHasAllWhateverTheClocks) {
  replay(1, 10, 500);
  replay(2, 10, 600);
  attribution.launched(3, 20, false);
  bodies({1, 2, 900});
  EXPECT_EQ(bodies_by_path(), (Counts{{10, 3}}));
  EXPECT_THAT(omitted(), testing::IsEmpty());
}

TEST_F(ReplaysTest, AWaitPartsTwoLaunches) {
  replay(1, 10, 1);
  attribution.waited({2, 1, stream, 5 * ms});
  replay(3, 20, 5);
  bodies({2, 3, 6});
  EXPECT_EQ(bodies_by_path(), (Counts{{10, 2}, {20, 1}}));
}

TEST_F(ReplaysTest, AWaitForOtherWorkDoesNot) {
  replay(1, 10, 1);
  attribution.waited({2, 1, stream + 1, 5 * ms});
  attribution.waited({3, 2, std::nullopt, 5 * ms});
  replay(4, 11, 5);
  bodies({2, 6, 7});
  EXPECT_EQ(bodies_by_path(false), (Counts{{10, 1}}));
  EXPECT_EQ(bodies_by_path(), (Counts{{1, 2}, {10, 1}}));
  EXPECT_THAT(omitted(), testing::ElementsAre(2000));
}

TEST_F(ReplaysTest, WorkOnTheSameStreamPartsThemEvenIfItsRecordIsLate) {
  replay(1, 10, 1);
  attribution.launched(2, 12, false);
  attribution.launched(3, 12, false);
  replay(4, 20, 1);
  bodies({2, 4, 8});
  ran("elsewhere", 2, 3, 0, stream + 1);
  ran("between", 3, 6, 0, stream);
  EXPECT_EQ(bodies_by_path(), (Counts{{10, 2}, {20, 1}}));
}

TEST_F(ReplaysTest, AFirstNodePartsThem) {
  for (CorrelationId id = 1; id <= 4; ++id) replay(id, id == 1 || id == 4 ? 10 : 20, 1, true);
  bodies({11, 21, 22, 31, 41, 42, 43, 44});
  for (CorrelationId id = 1; id <= 4; ++id) ran("first", id, std::uint64_t{10} * id, graph, stream);
  EXPECT_EQ(bodies_by_path(), (Counts{{10, 5}, {20, 3}}));
}

TEST_F(ReplaysTest, ANodeThatMayBeTheLastDoesNot) {
  replay(1, 10, 1);
  replay(2, 11, 1);
  ran("node", 1, 10, graph, stream);
  ran("node", 2, 20, graph, stream);
  bodies({5, 15, 25});
  EXPECT_EQ(bodies_by_path(), (Counts{{1, 1}, {10, 1}, {11, 1}}));
}

TEST_F(ReplaysTest, ALaunchThatNobodyHeardStaysOut) {
  replay(1, 10, 1);
  attribution.waited({2, 1, std::nullopt, 5 * ms});
  attribution.listen(listener, false);
  replay(3, 10, 5);
  bodies({2, 6, 7});
  EXPECT_EQ(bodies_by_path(), (Counts{{10, 1}}));
}

TEST_F(ReplaysTest, AnUnknownGraphIsUnmatched) {
  bodies({2});
  EXPECT_EQ(read_from(attribution, listener).unmatched, 1);
}

TEST_F(ReplaysTest, AnOlderGraphIsInDoubtOnlyWhereItLeavesItsStream) {
  attribution.launched(1, 10, true);
  attribution.replayed_older(1, stream);
  ran("node", 1, 1, graph, stream);
  EXPECT_THAT(omitted(), testing::IsEmpty());
  ran("body", 1, 2, graph, 99);
  EXPECT_THAT(omitted(), testing::ElementsAre(1));
}

TEST_F(ReplaysTest, ARecordIsMissedOnlyAfterItsDeadline) {
  for (CorrelationId id = 1; id <= 5; ++id) attribution.launched(id, 10, false);
  ran("early", 1, 1, 0, stream);
  for (CorrelationId id = 1; id <= 3; ++id) attribution.launches().expect(id);
  attribution.launches().set_deadline();
  attribution.launches().expect(4);
  ran("in time", 2, 2, 0, stream);
  EXPECT_EQ(read_from(attribution, listener).overdue, 1);
  EXPECT_EQ(read_from(attribution, listener, false).overdue, 0);
  EXPECT_FALSE(read_from(attribution, listener).knows_gaps());
}

TEST_F(ReplaysTest, ANewListenerInheritsNoLaunch) {
  attribution.launched(1, 10, false);
  attribution.launched(2, 10, false);
  attribution.launches().expect(2);
  attribution.leave(listener);
  ASSERT_EQ(attribution.join(), listener);
  ran("body", 1, 1, 0, stream);
  attribution.launches().set_deadline();
  EXPECT_THAT(bodies_by_path(), testing::IsEmpty());
  EXPECT_EQ(read_from(attribution, listener).overdue, 0);
}

TEST(LaunchTable, CountsOverdueRecordsOfLaunchesThatItHasForgotten) {
  LaunchTable table(8);
  for (CorrelationId id = 1; id <= 1000; ++id) {
    table.add(id, {1, static_cast<Audience>(id <= 100 ? 3 : 1), false});
    table.expect(id);
    if (id % 2 == 0) table.match(id);
  }
  table.set_deadline();
  EXPECT_EQ(table.overdue(1), 500);
  EXPECT_EQ(table.overdue(2), 50);
}

}  // namespace
