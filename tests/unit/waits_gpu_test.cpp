// Streams in the graph of a job, and the gains of fixes to the use of a GPU, on made traces.
#include "tests/unit/made_jobs.hpp"

namespace {

using namespace made_jobs;

using model::Remedy;

constexpr std::int64_t us = 1000;

/// Ranks that each have a GPU with streams 1 and 2.
class GpuJob : public MadeJob {
 public:
  explicit GpuJob(int ranks = 1)
      : MadeJob(ranks, {{"main thread"}, {"GPU 0 stream 1", true}, {"GPU 0 stream 2", true}}) {}

  /// The work starts `lag_ns` after the call, or when its stream is free.
  void launch(const model::Frame& work, std::int64_t ns, int stream = 1, int rank = 0,
              std::int64_t lag_ns = 0) {
    call(rank, work.kind == kernel ? "cudaLaunchKernel" : "cudaMemcpyAsync",
         track(rank).now + 3 * us, {{.kind = Kind::launch, .link = ++launches_}});
    Track& on = track(rank, stream);
    on.now = std::max(on.now + us, track(rank).now + lag_ns);
    row(on, work, on.now + ns, {{.kind = Kind::arrival, .link = launches_}});
  }

  void await(std::uint64_t stream = 1, int rank = 0) {
    call(rank, "cudaStreamSynchronize", std::max(track(rank).now, track(rank, stream).now) + 2 * us,
         {{.kind = Kind::acquire, .communicator = stream, .join = Join::stream}});
  }

  /// The later work of stream 2 waits for what is in stream 1.
  void order_streams() {
    call(0, "cudaEventRecord", track(0).now + us,
         {{.kind = Kind::release, .link = 7, .communicator = 1, .join = Join::event}});
    call(0, "cudaStreamWaitEvent", track(0).now + us,
         {{.kind = Kind::acquire, .link = 7, .communicator = 2, .join = Join::stream_wait}});
    track(0, 2).now = std::max(track(0, 2).now, track(0, 1).now);
  }

  [[nodiscard]] double gain_of(const Remedy& remedy) const {
    const Waits waits = analysed(*this, {.predicts = true, .least_share = 1, .remedies = {remedy}});
    return waits.fixes.back().gain_ns;
  }

 private:
  std::uint64_t launches_ = 0;
};

const model::Frame slow{kernel, "slow()"};
const model::Frame quick{kernel, "quick()"};
const model::Frame download{
    .kind = copy, .name = "memcpy to host", .direction = model::Direction::to_host};

Remedy without_waits() {
  return {.kind = Remedy::drop_calls,
          .calls = {Remedy::key_of({}, model::frame_named("cudaStreamSynchronize"))}};
}

TEST(WhatIf, AKernelOffTheCriticalPathGainsNothing) {
  MadeJob job(1, {{"main thread"}, {"GPU 0 stream 1", true}, {"GPU 0 stream 2", true}});
  for (const std::uint64_t stream : {1, 2}) {
    job.call(0, "cudaLaunchKernel", job.track(0).now + 5000,
             {{.kind = Kind::launch, .link = stream}});
    MadeJob::Track& track = job.track(0, stream);
    track.now = job.track(0).now;
    job.row(track, {kernel, stream == 1 ? "slow()" : "quick()"},
            track.now + (stream == 1 ? 10 : 4) * ms, {{.kind = Kind::arrival, .link = stream}});
  }
  job.call(0, "cudaDeviceSynchronize", job.track(0, 1).now + 2000);
  job.work(0, "output", 10 * ms);
  const Waits waits = analysed(job);
  EXPECT_NEAR(waited(waits, WaitState::gpu), 10 * ms, slack);
  EXPECT_EQ(costliest(waits).name, "slow()");
  EXPECT_THAT(output::verdict_of(waits), testing::Contains("The GPU was idle for 50% of it."));
  EXPECT_NEAR(replayed_ns(job, {{Change::Kind::speed_up, "quick", 4}}), 20 * ms, slack);
  EXPECT_NEAR(replayed_ns(job, {{Change::Kind::speed_up, "slow", 5}}), 14 * ms, slack);
  EXPECT_NEAR(replayed_ns(job, {{Change::Kind::remove, "cudaDeviceSynchronize"}}), 10 * ms, slack);
}

TEST(Streams, AWaitForOneStreamIgnoresTheOther) {
  GpuJob job;
  job.launch(quick, 4 * ms, 2);
  job.launch(slow, 10 * ms, 1);
  job.await(1);
  job.work(0, "output", 10 * ms);
  EXPECT_NEAR(job.gain_of({.kind = Remedy::shorten_kernel, .kernel = "slow()", .share = 0.9}),
              9 * ms, slack);
  EXPECT_NEAR(job.gain_of({.kind = Remedy::shorten_kernel, .kernel = "quick()", .share = 0.9}), 0,
              slack);
}

TEST(Streams, AnEventJoinsTwoStreamsEvenIfItDidNotHoldOneUp) {
  GpuJob job;
  job.launch(quick, 4 * ms, 1);
  job.launch(slow, 10 * ms, 2);
  job.order_streams();
  job.launch({kernel, "last()"}, ms, 2);
  job.await(2);
  EXPECT_NEAR(job.gain_of({.kind = Remedy::shorten_kernel, .kernel = "slow()", .share = 0.9}),
              6 * ms, slack);
}

/// A kernel of 1 ms, a wait for it, and 0.4 ms on the host, ten times.
GpuJob taking_turns(bool downloads = false, std::int64_t lag_ns = 0) {
  GpuJob job;
  for (int step = 0; step < 10; ++step) {
    job.launch(slow, ms, 1, 0, lag_ns);
    if (downloads) job.launch(download, us);
    job.await();
    job.work(0, "prepare", 400 * us);
  }
  job.call(0, "cudaDeviceSynchronize", job.track(0).now + us);
  return job;
}

TEST(Remedies, TheHostsWorkHidesBehindTheKernels) {
  EXPECT_NEAR(taking_turns().gain_of(without_waits()), 4 * ms, 2 * slack);
  EXPECT_NEAR(taking_turns().gain_of({.kind = Remedy::hide_host_work, .region = "prepare"}), 4 * ms,
              slack);
}

TEST(Remedies, AWaitForAResultStays) {
  EXPECT_NEAR(taking_turns(true).gain_of(without_waits()), 0, slack);
}

TEST(Remedies, EarlierLaunchesDoNotShortenTheTurnsOfAnotherProcess) {
  EXPECT_NEAR(taking_turns(false, 2 * ms).gain_of(without_waits()), 5 * ms, 4 * slack);
}

TEST(GpuRules, UnevenKernels) {
  GpuJob job(2);
  for (int step = 0; step < 10; ++step) {
    for (const int rank : {0, 1}) {
      job.launch(slow, (rank == 1 ? 9 : 3) * ms, 1, rank);
      job.await(1, rank);
    }
    job.collective();
  }
  expect_only(job, "rank-imbalance", 10 * 3);
  EXPECT_EQ(findings(job).at(0).rank, 1);
  EXPECT_EQ(findings(job).at(0).place.kernel, "slow()");
}

TEST(GpuRules, AGpuThatIdlesDuringAnExchange) {
  const auto exchanging = [](int halo_stream) {
    GpuJob job(2);
    for (int step = 0; step < 100; ++step) {
      for (const int rank : {0, 1}) {
        job.launch(slow, 5 * ms, 1, rank);
        job.launch(download, ms, halo_stream, rank);
        job.await(halo_stream, rank);
        job.send(rank, 1 - rank);
      }
      for (const int rank : {0, 1}) {
        job.receive(rank, 1 - rank);
        job.work(rank, "unpack", ms);
        job.await(1, rank);
      }
    }
    return job;
  };
  expect_only(exchanging(1), "idle-gpu-in-exchange", 99 * 2);
  EXPECT_THAT(findings(exchanging(2)), testing::IsEmpty());
}

}  // namespace
