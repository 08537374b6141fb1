// The rules about ranks and threads that wait, on made traces.
#include "tests/unit/made_jobs.hpp"

namespace {

using namespace made_jobs;

/// One parallel region of rank 0. `body(thread, track)` runs in it, up to the last barrier.
void team(MadeJob& job, std::uint64_t link, std::size_t threads, auto body) {
  const model::FrameId region = job.frame({parallel, "omp parallel f #0", "openmp"});
  const std::int64_t fork_ns = job.track(0).now;
  std::int64_t latest = 0;
  for (std::size_t thread = 0; thread < threads; ++thread) {
    MadeJob::Track& track = job.track(0, thread);
    track.now = fork_ns + (thread > 0 ? 100 : 0);
    track.events.push_back({track.now, Kind::begin, region});
    track.events.push_back({.ns = track.now,
                            .kind = thread == 0 ? Kind::release : Kind::acquire,
                            .link = link,
                            .join = Join::fork});
    body(thread, track);
    latest = std::max(latest, track.now);
  }
  for (std::size_t thread = 0; thread < threads; ++thread) {
    MadeJob::Track& track = job.track(0, thread);
    job.row(track, {barrier, "omp barrier", "openmp"}, latest + 100,
            {{.kind = Kind::collective, .link = 1, .communicator = link, .join = Join::barrier}});
    track.events.push_back({track.now, Kind::end, region});
  }
}

const std::vector<model::Track> four_threads{
    {"main thread"}, {"thread 1"}, {"thread 2"}, {"thread 3"}};

TEST(WaitRules, Imbalance) {
  const MadeJob stays = steps_of(4, 8, [](int rank, int) { return rank == 2 ? 4 : 2; });
  expect_only(stays, "rank-imbalance", 8 * 1.5);
  EXPECT_EQ(findings(stays)[0].rank, 2);
  expect_only(steps_of(4, 8, [](int rank, int step) { return rank == step % 4 ? 4 : 1; }),
              "moving-imbalance", 8 * 2.25);
  EXPECT_THAT(findings(steps_of(4, 8, [](int, int step) { return 1 + step; })), testing::IsEmpty());
}

TEST(WaitRules, OtherWorkLimitsTheGainOfEvenWork) {
  MadeJob job(4);
  for (int step = 0; step < 8; ++step) {
    for (int rank = 0; rank < 4; ++rank) job.work(rank, "solve", (rank == 2 ? 70 : 30) * ms);
    job.work(0, "log", 22 * ms);
    job.collective();
  }
  EXPECT_NEAR(findings(job).at(0).gain_ns, 8.0 * (70 - 40 - 22) * ms, ms);
}

TEST(WaitRules, ALateSenderIsTheSameToARankThatPolls) {
  expect_only(chain(), "late-sender", 5 * 3);
  expect_only(chain(400), "late-sender", 5 * 3);
}

TEST(WaitRules, RanksThatWorkBetweenTheirPollsAreNotLate) {
  MadeJob job(2);
  for (int step = 0; step < 20; ++step) {
    const int sender = step % 2;
    for (int poll = 0; poll < 2000; ++poll) {
      job.call(sender, "MPI_Test", job.track(sender).now + 400);
      job.track(sender).now += 100;
    }
    job.send(sender, 1 - sender);
    job.receive(1 - sender, sender, 0, Join::none, 500);
  }
  EXPECT_THAT(findings(job), testing::IsEmpty());
}

TEST(WaitRules, LateReceiver) {
  MadeJob job(2);
  for (int step = 0; step < 8; ++step) {
    job.work(1, "solve", 2 * ms);
    job.hand_over(0, 1);
    job.work(0, "solve", 2 * ms);
    job.collective();
  }
  expect_only(job, "late-receiver", 8 * 2);
}

TEST(WaitRules, TinyCollectives) {
  MadeJob job(2);
  for (int call = 0; call < 4000; ++call) {
    for (const int rank : {0, 1}) job.work(rank, "solve", call % 1000 == 0 ? ms : 0);
    job.collective();
  }
  expect_only(job, "tiny-collectives", 4);
}

TEST(WaitRules, AFarmAndAPipelineAreHealthy) {
  MadeJob farm(4);
  MadeJob pipeline(4);
  for (int task = 0; task < 12; ++task) {
    const int worker = 1 + task % 3;
    farm.send(worker, 0);
    farm.receive(0, worker, 0, Join::any_source);
    farm.send(0, worker);
    farm.receive(worker, 0);
    farm.work(worker, "task", 10 * ms);
    for (int rank = 0; rank < 4; ++rank) {
      if (rank > 0) pipeline.receive(rank, rank - 1);
      pipeline.work(rank, "stage", ms);
      if (rank < 3) pipeline.send(rank, rank + 1);
    }
  }
  EXPECT_THAT(findings(farm), testing::IsEmpty());
  EXPECT_EQ(analysed(farm).job.servers, 1);
  EXPECT_THAT(findings(pipeline), testing::IsEmpty());
}

TEST(WaitRules, Threads) {
  MadeJob uneven(1, four_threads);
  MadeJob serial(1, four_threads);
  MadeJob locked(1, four_threads);
  for (std::uint64_t step = 1; step <= 5; ++step) {
    team(uneven, step, 4,
         [](auto thread, auto& track) { track.now += (thread == 1 ? 4 : 1) * ms; });
    team(serial, step, 4, [](auto, auto& track) { track.now += ms; });
    if (step < 5) serial.work(0, "update", 8 * ms);
    std::int64_t free_ns = 0;
    team(locked, step, 4, [&](auto thread, auto& track) {
      if (thread > 0) {
        locked.row(track, {barrier, "omp critical", "openmp", model::role::wait}, free_ns + 100,
                   {{.kind = Kind::acquire, .link = 9, .join = Join::lock}});
      }
      track.events.push_back(
          {.ns = free_ns = track.now += ms, .kind = Kind::release, .link = 9, .join = Join::lock});
    });
  }
  expect_only(uneven, "thread-imbalance", 5 * 2.25);
  expect_only(serial, "serial-code", 4 * 6);
  expect_only(locked, "lock-contention", 5 * 3);
}

}  // namespace
