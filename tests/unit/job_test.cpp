// What the ranks of a job do together, with threads for ranks.
#include <thread>

#include "job/clocks.hpp"
#include "job/merge.hpp"
#include "job/relay.hpp"
#include "job/tree.hpp"
#include "tests/programs/threaded_ranks.hpp"
#include "tests/unit/helpers.hpp"
#include "tests/unit/profiles.hpp"

namespace {

using namespace sonde::model;
using namespace sonde::job;
using sonde::output::runtime_report;
using testing::ElementsAre;
using testing::HasSubstr;

void on_ranks(int size, const std::function<void(ThreadedRanks&)>& work) {
  Mailboxes boxes(size);
  {
    std::vector<std::jthread> threads(size);
    for (int rank = 0; rank < size; ++rank) {
      threads[rank] = std::jthread([&, rank] {
        ThreadedRanks ranks(boxes, rank);
        work(ranks);
      });
    }
  }
  EXPECT_TRUE(boxes.messages.empty());
}

/// `solve` takes longest on rank 1, and only rank 2 has `io`.
Profile profile_of(int rank, int size) {
  Profile profile;
  profile.rank = rank;
  profile.job_size = size;
  profile.add_time(root_path, 0, 1000 * ms);
  const PathId solve = add_row(profile, root_path, "solve", (rank == 1 ? 700 : 100) * ms);
  if (rank == 2) add_row(profile, solve, "io", 50 * ms);
  profile.traffic[{rank, (rank + 1) % size}] = {1, 1000U + rank};
  return profile;
}

Summary summary_of(int rank, int size) {
  return runtime_report.tabulate(profile_of(rank, size), {.by = {.rank_pairs = true}});
}

Summary merged(int size, int root = 0) {
  Summary all;
  on_ranks(size, [&](ThreadedRanks& ranks) {
    const auto summary = merge_summaries(
        ranks, root,
        ranks.rank() >= root ? std::optional(summary_of(ranks.rank(), size)) : std::nullopt);
    if (ranks.rank() == root) all = *summary;
    EXPECT_LE(1U << ranks.messages_received, 2U * size - 1);
  });
  return all;
}

TEST(Job, AReportHasTheSpreadAndTheSlowestRank) {
  EXPECT_EQ(runtime_report.print(merged(3), {.by = {.rank_pairs = true}}),
            "Path  Min time/rank Avg time/rank Max time/rank Time % Slowest rank Ranks\n"
            "solve      0.100000      0.300000      0.700000  30.00            1     3\n"
            "  io       0.050000      0.050000      0.050000   5.00            2     1\n"
            "\nBytes from rank to rank:\n"
            "From \\ To    0    1    2\n"
            "        0      1000\n"
            "        1           1001\n"
            "        2 1002\n");
}

TEST(Job, TheTreeGivesWhatMergingInAnyOrderDoes) {
  for (const int size : {1, 2, 5, 8, 13}) {
    Summary backwards = summary_of(0, size);
    for (int rank = size - 1; rank > 0; --rank) backwards.merge(summary_of(rank, size));
    EXPECT_EQ(values_of(merged(size)), values_of(backwards)) << size;
    EXPECT_EQ(merged(size).traffic, backwards.traffic) << size;
  }
}

TEST(Job, RanksWithoutAShareAreCounted) {
  EXPECT_THAT(runtime_report.print(merged(5, 3), {}), HasSubstr("Note: This covers 2 of 5 ranks."));
}

TEST(Job, ASummaryDoesNotGrowWithTheRanks) {
  Summary all = summary_of(0, 1000);
  for (int rank = 1; rank < 1000; ++rank) all.merge(summary_of(rank, 1000));
  EXPECT_EQ(all.tree.size(), 3);
  EXPECT_EQ(all.traffic.size(), Summary::most_pairs);
  EXPECT_THAT(runtime_report.print(all, {.by = {.rank_pairs = true}}),
              HasSubstr("Bytes\n 999   0        1  1999\n"));
}

TEST(Job, ARankWithoutAGpuHidesNoOther) {
  std::vector<Profile> ranks{profile_of(0, 2), profile_of(1, 2)};
  ranks[0].caveats[gpu_source] = {SourceStatus::absent, "no GPU"};
  add_work(ranks[1], 1, kernel(""), 1, 350 * ms);
  const auto& report = sonde::output::gpu_activity_report;
  Summary all = report.tabulate(ranks[0], {});
  all.merge(report.tabulate(ranks[1], {}));
  EXPECT_THAT(
      report.print(all, {}),
      testing::AllOf(HasSubstr("0.350000"), HasSubstr("not measured on every rank: no GPU")));
}

TEST(Job, ProfilesComeInTheOrderOfTheirRanks) {
  on_ranks(6, [](ThreadedRanks& ranks) {
    const int rank = ranks.rank();
    const auto all = gather_profiles(
        ranks, 1, rank % 2 == 1 ? std::optional(profile_of(rank, 6)) : std::nullopt);
    if (rank != 1) return;
    EXPECT_EQ(saved(all), saved(std::array{profile_of(1, 6), profile_of(3, 6), profile_of(5, 6)}));
  });
}

TEST(Job, ARankThatFailsInAMergeStrandsNoOther) {
  for (const int failing_rank : {0, 2, 4}) {
    on_ranks(7, [&](ThreadedRanks& ranks) {
      const auto add = [](int& sum, int other) { sum += other; };
      const auto add_or_fail = [&](int& sum, int other) {
        if (ranks.rank() == failing_rank) throw std::runtime_error("no memory");
        add(sum, other);
      };
      const std::string reason = "rank " + std::to_string(failing_rank) + ": no memory";
      if (ranks.rank() == 0) {
        EXPECT_THAT([&] { reduce(ranks, 0, 1, add_or_fail); }, FailsWith(reason));
      } else {
        reduce(ranks, 0, 1, add_or_fail);
      }
      EXPECT_THAT([&] { agree(ranks, 1, add_or_fail); }, FailsWith(reason));
      EXPECT_EQ(agree(ranks, 1, add), 7);
    });
  }
}

TEST(Job, ClocksThatAreAheadAndDriftMeetThatOfRankZero) {
  std::atomic<std::int64_t> time = 0;
  for (const std::int64_t skew : {0, 1}) {
    on_ranks(5, [&](ThreadedRanks& ranks) {
      const auto reading = [&](std::int64_t now) {
        return now + skew * ranks.rank() * (7'000'000'000 + now / 1000);
      };
      const Offset early = measure_offset(ranks, [&] { return reading(++time); });
      const Offset late = measure_offset(ranks, [&] { return reading(++time + 2'000'000'000); });
      const std::int64_t error =
          on_first_clock(reading(1'000'000'000), early, late) - 1'000'000'000;
      EXPECT_LE(std::abs(error), 500 * skew);
    });
  }
}

struct Collector final : TraceSink {
  void begin_rank(const TraceHeader& header) override {
    if (header.rank == failing_rank) throw std::runtime_error("the disk is full");
  }
  void add(std::size_t /*track*/, std::span<const Event> events) override {
    for (const Event& event : events) times.push_back(event.ns);
  }
  void finish(const Metadata& /*unused*/, const std::vector<std::string>& /*unused*/) override {}

  int failing_rank = -1;
  std::vector<std::int64_t> times;
};

TEST(Job, TracesReachTheWriterAndItsFailureStrandsNoRank) {
  for (const int failing_rank : {-1, 1}) {
    on_ranks(3, [&](ThreadedRanks& ranks) {
      const Player play = [&](TraceSink& sink) {
        sink.begin_rank({ranks.rank()});
        for (const int time : {1, 2}) sink.add(0, std::array{Event{10 * ranks.rank() + time}});
        return 4;
      };
      if (ranks.rank() != 0) return send_trace(ranks, 0, play);
      Collector sink;
      sink.failing_rank = failing_rank;
      if (failing_rank > 0) {
        EXPECT_THAT([&] { receive_traces(ranks, play, &sink); }, FailsWith("disk is full"));
        return;
      }
      EXPECT_EQ(receive_traces(ranks, play, &sink), 12);
      EXPECT_THAT(sink.times, ElementsAre(1, 2, 11, 12, 21, 22));
    });
  }
}

}  // namespace
