// Merges the runtime-report of N synthetic ranks by the job's own tree, one rank after another, and
// prints what a real job would pay: the longest chain of merges, and the most that one rank holds.
#include <fmt/core.h>
#include <malloc.h>

#include <chrono>

#include "job/merge.hpp"
#include "job/tree.hpp"
#include "output/writers.hpp"
#include "tests/programs/threaded_ranks.hpp"

namespace {

using namespace sonde;

/// 200 paths that all ranks have, and one in a hundred has one more.
model::Profile synthetic(int rank, int size) {
  model::Profile profile;
  profile.rank = rank;
  profile.job_size = size;
  for (model::PathId path = 1; path <= (rank % 100 == 0 ? 201U : 200U); ++path) {
    profile.tree.add(path / 4, {.name = fmt::format("region_{}", path)});
    profile.add_time(
        path, 0, 1'000'000 + (rank * std::size_t{7919} + path * std::size_t{104'729}) % 500'000);
    profile.add(path, "visits", path);
  }
  for (int step = 1; step <= 6; ++step)
    profile.traffic[{rank, (rank + step) % size}].bytes = 4096U + rank;
  return profile;
}

}  // namespace

int main(int argc, char** argv) {
  using Clock = std::chrono::steady_clock;
  const int size = argc > 1 ? std::stoi(argv[1]) : 10'000;
  output::Options options;
  options.by.rank_pairs = true;
  Mailboxes boxes(size);
  std::vector<double> done_at(size);
  double total = 0;
  std::size_t most_messages = 0;
  std::size_t most_bytes = 0;
  std::size_t most_held = 0;
  for (int rank = size - 1; rank >= 0; --rank) {
    ThreadedRanks ranks(boxes, rank);
    const model::Profile profile = synthetic(rank, size);
    const auto start = Clock::now();
    auto summary =
        job::merge_summaries(ranks, 0, output::runtime_report.tabulate(profile, options));
    const double seconds = std::chrono::duration<double>(Clock::now() - start).count();
    total += seconds;
    // An upper bound: a rank really merges its first children while the last is still at work.
    for (const int child : job::Place(ranks, 0).children)
      done_at[rank] = std::max(done_at[rank], done_at[child]);
    done_at[rank] += seconds;
    if (rank == 0 && summary->ranks != size) return 1;
    const std::size_t with_summary = ::mallinfo2().uordblks;
    summary.reset();
    most_held = std::max(most_held, with_summary - ::mallinfo2().uordblks);
    most_messages = std::max(most_messages, ranks.messages_received);
    most_bytes = std::max(most_bytes, ranks.bytes_received);
  }
  fmt::print(
      R"({{"chain_ms": {:.2f}, "total_s": {:.3f}, "held_kb": {}, "messages": {}, "received_kb": {}}})"
      "\n",
      1e3 * done_at[0], total, most_held / 1000, most_messages, most_bytes / 1000);
}
