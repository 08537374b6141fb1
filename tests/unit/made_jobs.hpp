// What the tests of the wait analysis share: made traces, and ways to ask about them.
#pragma once

#include <gmock/gmock.h>

#include "../programs/made_job.hpp"
#include "analysis/advice/advice.hpp"
#include "output/waits.hpp"

namespace made_jobs {

using namespace sonde;
using model::Activity;
using model::Join;
using model::Waits;
using model::WaitState;
using waits::Change;
using Kind = model::EventKind;
using enum model::FrameKind;

constexpr std::int64_t ms = 1'000'000;
constexpr double slack = 0.05 * ms;  // for transfers

inline Waits analysed(const MadeJob& job, const waits::Request& request = {}) {
  model::Alone alone;
  model::StoredEvents events = job.events();
  return waits::analyse(alone, events, request);
}

inline std::vector<model::Finding> findings(const MadeJob& job) {
  auto all = analysis::wait_findings(analysed(job, {.predicts = true, .least_share = 0.01}));
  std::ranges::stable_sort(all, std::greater{}, &model::Finding::gain_ns);
  return all;
}

inline double replayed_ns(const MadeJob& job, const std::vector<Change>& changes) {
  model::StoredEvents events = job.events();
  return waits::what_if(events, changes).replayed.run_ns();
}

inline double total(const Waits& waits, auto figure) {
  double sum = 0;
  for (const auto& [key, activity] : waits.activities) sum += figure(activity);
  return sum;
}

inline double waited(const Waits& waits, WaitState state) {
  return total(waits, [&](const Activity& one) { return one.sum.waited[state]; });
}

inline const Activity& costliest(const Waits& waits) {
  return *waits.ranked([](const Activity& one) { return one.sum.cost_ns; }).at(0);
}

/// `work(rank, step)` is in milliseconds.
inline MadeJob steps_of(int ranks, int steps, auto work) {
  MadeJob job(ranks);
  for (int step = 0; step < steps; ++step) {
    for (int rank = 0; rank < ranks; ++rank) job.work(rank, "solve", work(rank, step) * ms);
    job.collective();
  }
  return job;
}

inline MadeJob chain(std::int64_t poll_ns = 0) {
  MadeJob job(4);
  for (int step = 0; step < 5; ++step) {
    for (int rank = 0; rank < 4; ++rank) {
      if (rank > 0) job.receive(rank, rank - 1, 0, Join::none, poll_ns);
      job.work(rank, "sweep", ms);
      if (rank < 3) job.send(rank, rank + 1);
    }
    job.collective("MPI_Barrier");
  }
  return job;
}

inline void expect_only(const MadeJob& job, const char* rule, double gain_ms) {
  const auto found = findings(job);
  ASSERT_EQ(found.size(), 1) << rule << (found.empty() ? "" : ", and " + found.back().rule);
  EXPECT_EQ(found[0].rule, rule);
  EXPECT_NEAR(found[0].gain_ns, gain_ms * ms, gain_ms * ms / 100) << rule;
  EXPECT_GE(found[0].at_most_ns, found[0].gain_ns);
}

}  // namespace made_jobs
