// What the analysis of waits costs, on a made job: a halo exchange around a ring and an allreduce
// in each step, with a slow rank that moves. Usage: wait_graph RANKS STEPS [threads] With
// `threads`, each rank is a thread that holds only its own part, as in a run.
#include <fmt/core.h>

#include <ctime>

#include "../tests/programs/made_job.hpp"

namespace {

double seconds_of_this_thread() {
  timespec time{};
  ::clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) / 1e9;
}

double seconds_to_analyse(sonde::model::Ranks& ranks, sonde::model::Events& events, bool predicts) {
  const double start = seconds_of_this_thread();
  sonde::waits::Request request{.predicts = predicts, .least_share = 0.01};
  if (ranks.size() == 1) request.window_events = sonde::waits::whole_job_window;
  sonde::waits::analyse(ranks, events, request);
  return seconds_of_this_thread() - start;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 3) return 2;
  const int size = std::stoi(argv[1]);
  const int steps = std::stoi(argv[2]);
  MadeJob job(size);
  for (int step = 0; step < steps; ++step) {
    for (int rank = 0; rank < size; ++rank) {
      job.work(rank, "solve", rank == step % size ? 150'000 : 100'000);
      job.send(rank, (rank + 1) % size);
    }
    for (int rank = 0; rank < size; ++rank) {
      job.receive(rank, (rank + size - 1) % size);
      job.work(rank, "boundary", 10'000);
    }
    job.collective();
  }
  const auto events = static_cast<double>(job.track(0).events.size());
  for (const bool predicts : {false, true}) {
    fmt::print("{:<12}{} ranks, {} events each: ", predicts ? "advice" : "wait-report", size,
               events);
    if (argc == 3) {
      sonde::model::Alone alone;
      sonde::model::StoredEvents all = job.events();
      fmt::print("{:.2f} million events a second\n",
                 size * events / seconds_to_analyse(alone, all, predicts) / 1e6);
      continue;
    }
    std::vector<double> seconds(size);
    std::vector<std::size_t> bytes(size);
    job.in_parallel([&](ThreadedRanks& ranks, sonde::model::Events& own) {
      seconds[ranks.rank()] = seconds_to_analyse(ranks, own, predicts);
      bytes[ranks.rank()] = ranks.bytes_received;
    });
    fmt::print("the busiest took {:.4f} s of processor time, and got {} kB\n",
               std::ranges::max(seconds), std::ranges::max(bytes) / 1000);
  }
}
