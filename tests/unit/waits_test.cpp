// The graph of a job, on made traces whose right answers are known.
#include <random>

#include "tests/unit/made_jobs.hpp"

namespace {

using namespace made_jobs;

MadeJob random_job(unsigned seed, int ranks, int steps) {
  std::mt19937 random(seed);
  const auto any = [&](int count) { return static_cast<int>(random() % count); };
  MadeJob job(ranks);
  for (int step = 0; step < steps; ++step) {
    const int from = any(ranks);
    const int to = (from + 1 + any(ranks - 1)) % ranks;
    job.work(from, any(2) == 0 ? "a" : "b", 1000 + any(100'000));
    const int what = any(12);
    if (what < 4)
      job.collective("MPI_Allreduce",
                     std::array{Join::all, Join::from_root, Join::to_root, Join::prefix}[what],
                     from);
    if (what == 4) job.hand_over(from, to);
    if (what <= 4) continue;
    job.send(from, to);
    job.receive(to, from);
  }
  return job;
}

TEST(WaitGraph, EachKindOfCollectiveHasItsWaitState) {
  const auto waits_in = [](Join join, int root) {
    MadeJob job(3);
    for (const int rank : {0, 1, 2}) job.work(rank, "solve", std::array{1, 7, 3}[rank] * ms);
    job.collective("MPI_Allreduce", join, root);
    return analysed(job);
  };
  EXPECT_EQ(waited(waits_in(Join::all, 0), WaitState::collective), (6 + 4) * ms);
  EXPECT_EQ(waited(waits_in(Join::from_root, 2), WaitState::late_broadcast), 2 * ms);
  EXPECT_EQ(waited(waits_in(Join::to_root, 0), WaitState::early_reduce), 2 * ms);
  EXPECT_EQ(waited(waits_in(Join::to_root, 0), WaitState::late_reduce), 4 * ms);
  EXPECT_EQ(waited(waits_in(Join::prefix, 0), WaitState::early_scan), 4 * ms);
}

TEST(WaitGraph, MessagesPairWithinTheirCommunicator) {
  MadeJob job(2);
  job.send(0, 1, 0);
  job.work(0, "sleep", 200 * ms);
  job.send(0, 1, 7);
  job.receive(1, 0, 7);
  job.receive(1, 0, 0);
  const Waits waits = analysed(job);
  EXPECT_NEAR(waited(waits, WaitState::late_sender), 200 * ms, slack);
  EXPECT_EQ(waits.job.out_of_order, 0);
}

TEST(WaitGraph, ADelayIsFollowedThroughAChainOfWaits) {
  MadeJob job(4);
  job.work(0, "read", 100 * ms);
  for (int rank = 0; rank < 3; ++rank) {
    job.send(rank, rank + 1);
    job.receive(rank + 1, rank);
  }
  const Waits waits = analysed(job);
  EXPECT_EQ(costliest(waits).region, "read");
  EXPECT_EQ(costliest(waits).most_cost.rank, 0);
  EXPECT_NEAR(costliest(waits).sum.cost_ns, 300 * ms, slack);
  EXPECT_NEAR(costliest(waits).sum.passed_on_ns, 200 * ms, slack);
}

TEST(WaitGraph, OnlyWhatTookLongerIsToBlame) {
  MadeJob job(2);
  for (const int rank : {0, 1}) job.work(rank, "even", 50 * ms);
  job.work(1, "extra", 5 * ms);
  job.collective();
  const Waits waits = analysed(job);
  EXPECT_EQ(costliest(waits).region, "extra");
  EXPECT_NEAR(costliest(waits).sum.cost_ns, 5 * ms, slack);
}

TEST(WaitGraph, CostsSumToTheWaitingAndThePathToTheRun) {
  for (const unsigned seed : {1, 2, 3}) {
    for (const std::size_t window : {1'000'000, 6000}) {
      const MadeJob job = random_job(seed, 20, 2000);
      const Waits waits = analysed(job, {.window_events = window});
      const double waiting =
          total(waits, [](const Activity& one) { return one.sum.waited.total(); });
      EXPECT_GT(waiting, 100 * ms);
      EXPECT_NEAR(total(waits, [](const Activity& one) { return one.sum.cost_ns; }), waiting,
                  1e-9 * waiting);
      EXPECT_NEAR(total(waits, [](const Activity& one) { return one.sum.path_ns; }), waits.run_ns(),
                  1);
      model::StoredEvents events = job.events();
      EXPECT_NEAR(waits::what_if(events, {}, window).replayed.run_ns(), waits.run_ns(), 10);
    }
  }
}

TEST(WaitGraph, TheIdealNetworkOfTheVerdictIsThatOfWhatIf) {
  const MadeJob job = random_job(5, 7, 900);
  const std::vector<waits::Change> ideal_network(1);
  for (const std::size_t window : {1'000'000, 3000}) {
    model::StoredEvents events = job.events();
    const auto [measured, replayed] = waits::what_if(events, ideal_network, window);
    EXPECT_LT(replayed.run_ns(), measured.run_ns() - 10'000);
    // The replay leaves each step with an edge a nanosecond.
    EXPECT_NEAR(measured.ideal_network_ns, replayed.run_ns(), 2000);
  }
  const Waits alone = analysed(job);
  job.in_parallel([&](model::Ranks& ranks, model::Events& events) {
    EXPECT_EQ(waits::analyse(ranks, events, waits::Request{}).ideal_network_ns,
              alone.ideal_network_ns);
  });
}

TEST(WaitGraph, RanksThatAnalyseTogetherFindWhatOneProcessDoes) {
  const MadeJob job = random_job(4, 11, 600);
  const waits::Request request{.predicts = true, .least_share = 0.01};
  const Waits alone = analysed(job, request);
  ASSERT_GT(alone.fixes.size(), 1);
  job.in_parallel([&](model::Ranks& ranks, model::Events& events) {
    const Waits shared =
        waits::analyse(ranks, events, ranks.rank() == 3 ? std::optional(request) : std::nullopt);
    ASSERT_EQ(shared.activities.size(), alone.activities.size());
    for (const auto& [key, activity] : alone.activities) {
      EXPECT_NEAR(shared.activities.at(key).sum.cost_ns, activity.sum.cost_ns, 1);
      EXPECT_NEAR(shared.activities.at(key).sum.path_ns, activity.sum.path_ns, 1);
    }
    ASSERT_EQ(shared.fixes.size(), alone.fixes.size());
    for (std::size_t fix = 0; fix < alone.fixes.size(); ++fix)
      EXPECT_NEAR(shared.fixes[fix].gain_ns, alone.fixes[fix].gain_ns, 1);
  });
}

TEST(WaitGraph, SmallWindowsChangeLittle) {
  const MadeJob job =
      steps_of(4, 3000, [](int rank, int step) { return rank == step % 4 ? 4 : 1; });
  job.in_parallel([&](model::Ranks& ranks, model::Events& events) {
    const Waits waits =
        waits::analyse(ranks, events, waits::Request{.predicts = true, .window_events = 1000});
    EXPECT_NEAR(waited(waits, WaitState::collective), 3000.0 * 9 * ms, 30.0 * 9 * ms);
    EXPECT_NEAR(waits.fixes.at(0).gain_ns, 3000 * 2.25 * ms, 3000 * 2.25 * ms / 50);
  });
}

TEST(WaitGraph, IfOneRankFailsAllGiveUpAndLeaveNoMessageBehind) {
  struct Failing final : model::Ranks {
    Failing(model::Ranks& used, int left) : real(used), posts_left(left) {}
    [[nodiscard]] int rank() const override { return real.rank(); }
    [[nodiscard]] int size() const override { return real.size(); }
    void send(int to, std::string_view bytes) override { real.send(to, bytes); }
    std::string receive(int from) override { return real.receive(from); }
    std::string take() override { return real.take(); }
    void post(int to, std::string bytes) override {
      if (posts_left-- == 0) throw std::bad_alloc();
      real.post(to, std::move(bytes));
    }
    model::Ranks& real;
    int posts_left;
  };
  const MadeJob job = random_job(5, 3, 100);
  const double run_ns = analysed(job).run_ns();
  for (int posts = 0; posts < 40; ++posts) {
    job.in_parallel([&](model::Ranks& ranks, model::Events& events) {
      Failing failing(ranks, ranks.rank() == 1 ? posts : -1);
      EXPECT_THAT(
          [&] { waits::analyse(failing, events, waits::Request{}); },
          testing::ThrowsMessage<std::runtime_error>(testing::HasSubstr("not enough memory")));
      EXPECT_EQ(waits::analyse(ranks, events, waits::Request{}).run_ns(), run_ns);
    });
  }
}

TEST(WaitGraph, EventsThatMakeNoSenseEndAllTheSame) {
  std::mt19937 random(6);
  const auto any = [&](unsigned count) { return random() % count; };
  for (int trial = 0; trial < 20; ++trial) {
    MadeJob job(3, {{"main thread"}, {"thread 1"}, {"GPU 0 stream 1", true}});
    const std::array<model::Frame, 7> frames{{model::frame_named("MPI_Recv"),
                                              model::frame_named("MPI_Test"),
                                              model::frame_named("a"),
                                              model::frame_named("cudaDeviceSynchronize"),
                                              model::frame_named("MPI_Init"),
                                              {barrier, "omp barrier", "openmp"},
                                              {parallel, "omp parallel", "openmp"}}};
    const auto nonsense = [&] {
      return model::Event{0,      static_cast<Kind>(2 + any(10)),
                          1,      static_cast<int>(any(5)) - 1,
                          0,      any(2) << 20U,
                          any(4), any(2),
                          any(3), static_cast<Join>(any(12))};
    };
    for (int row = 0; row < 1500; ++row) {
      MadeJob::Track& track = job.track(static_cast<int>(any(3)), any(3));
      track.now += static_cast<std::int64_t>(any(3) * any(5000));
      job.row(track, frames[any(7)], track.now + static_cast<std::int64_t>(any(2) * any(90'000)),
              {nonsense(), nonsense()});
    }
    job.in_parallel([&](model::Ranks& ranks, model::Events& events) {
      const Waits waits =
          waits::analyse(ranks, events, waits::Request{.predicts = true, .window_events = 1200});
      EXPECT_EQ(waits.job.ranks, 3);
      analysis::wait_findings(waits);
      EXPECT_THAT(output::wait_tables(waits, {}), testing::HasSubstr("Critical path"));
    });
  }
}

TEST(WaitGraph, AClockThatIsBehindIsPutForward) {
  MadeJob job(2);
  job.work(0, "solve", 10 * ms);
  job.send(0, 1);
  job.work(1, "start", ms);
  job.receive(1, 0);
  for (model::Event& event : std::span(job.track(1).events).subspan(1)) event.ns -= 5000;
  const Waits waits = analysed(job);
  EXPECT_EQ(waits.job.out_of_order, 0);
  EXPECT_NEAR(waited(waits, WaitState::late_sender), 9 * ms, slack);
}

TEST(WaitGraph, EfficienciesTellImbalanceFromSerialisation) {
  const auto efficiency = [](const MadeJob& job, std::string_view key) {
    const auto all = output::efficiencies_of(analysed(job));
    const auto found = std::ranges::find(all, key, &output::Efficiency::key);
    return found != all.end() ? found->value : NAN;
  };
  const MadeJob uneven = steps_of(4, 5, [](int rank, int) { return rank == 2 ? 4 : 2; });
  EXPECT_NEAR(efficiency(uneven, "load_balance"), 2.5 / 4, 1e-3);
  EXPECT_NEAR(efficiency(uneven, "serialisation"), 1, 1e-3);
  EXPECT_NEAR(efficiency(chain(), "load_balance"), 1, 1e-3);
  EXPECT_NEAR(efficiency(chain(), "serialisation"), 0.25, 1e-3);
  EXPECT_NEAR(efficiency(uneven, "transfer"), 1, 1e-3);
  EXPECT_TRUE(std::isnan(efficiency(steps_of(4, 5, [](int, int) { return 0; }), "transfer")));
}

TEST(WhatIf, AnotherPathTakesOver) {
  MadeJob job(2);
  job.work(0, "long", 10 * ms);
  job.work(1, "short", 6 * ms);
  job.collective();
  EXPECT_NEAR(replayed_ns(job, {{Change::Kind::speed_up, "long", 1.25}}), 8 * ms, slack);
  EXPECT_NEAR(replayed_ns(job, {{Change::Kind::speed_up, "short", 10}}), 10 * ms, slack);
  EXPECT_NEAR(replayed_ns(job, {{Change::Kind::balance, "long"}}), 11 * ms, slack);
  model::StoredEvents events = job.events();
  const Waits after = waits::what_if(events, {{{Change::Kind::speed_up, "long", 10}}}).replayed;
  EXPECT_NEAR(after.run_ns(), 6 * ms, slack);
  EXPECT_EQ(after.ranked([](const Activity& one) { return one.sum.path_ns; })[0]->region, "short");
  EXPECT_THAT(
      [&] {
        replayed_ns(job, {{Change::Kind::remove, "LON"}});
      },
      testing::ThrowsMessage<std::invalid_argument>(testing::EndsWith("it has: long")));
}

TEST(WhatIf, AMovingImbalanceGoesWithItsCollectives) {
  const MadeJob job = steps_of(4, 8, [](int rank, int step) { return rank == step % 4 ? 4 : 1; });
  EXPECT_NEAR(replayed_ns(job, {{Change::Kind::balance, "solve"}}), 8 * 1.75 * ms, slack);
  EXPECT_NEAR(replayed_ns(job, {{Change::Kind::remove, "MPI_Allreduce"}}), 8 * 1.75 * ms, slack);
  EXPECT_NEAR(replayed_ns(job, {{}}), 32 * ms, 100);
}

}  // namespace
