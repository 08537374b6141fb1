#include "miniapps/common/mpi/ending.hpp"

#include <array>
#include <chrono>
#include <cstdio>
#include <thread>

#include "miniapps/common/world.hpp"

namespace miniapp::world {
namespace {

using namespace std::chrono_literals;

template <class Condition>
bool comes_true_within(std::chrono::milliseconds patience, Condition condition) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(1ms);
  }
  return true;
}

/// The rank behind the next claim to report, or size() if there is none.
int next_claimant(MPI_Comm ranks) {
  int has_come = 0;
  MPI_Status claim;
  MPI_Iprobe(MPI_ANY_SOURCE, 0, ranks, &has_come, &claim);
  if (has_come == 0) return size();
  MPI_Recv(nullptr, 0, MPI_BYTE, claim.MPI_SOURCE, 0, ranks, MPI_STATUS_IGNORE);
  return claim.MPI_SOURCE;
}

/// Of the ranks that have given up waiting, the first to say so reports; in a tie, the lowest.
bool wins_the_right_to_report(MPI_Comm ranks) {
  if (next_claimant(ranks) < size()) return false;
  for (int other = 0; other < size(); ++other) {
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Isend(nullptr, 0, MPI_BYTE, other, 0, ranks, &request);
    MPI_Request_free(&request);
  }
  return !comes_true_within(500ms, [&] { return next_claimant(ranks) < rank(); });
}

void print(const std::string& error) {
  const std::string place = is_first() ? "" : " (on rank " + std::to_string(rank()) + ")";
  std::fprintf(stderr, "%s%s\n", error.c_str(), place.c_str());
}

}  // namespace

int agree_on_ending(MPI_Comm ranks, int status, const std::string& error) {
  // The lowest rank with an error, and its status.
  std::array<int, 2> ending{error.empty() ? size() : rank(), status};
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Iallreduce(MPI_IN_PLACE, ending.data(), 1, MPI_2INT, MPI_MINLOC, ranks, &request);
  const auto have_all_come = [&] {
    int is_done = 0;
    MPI_Test(&request, &is_done, MPI_STATUS_IGNORE);
    return is_done != 0;
  };
  if (!error.empty() && !comes_true_within(3s, have_all_come)) {
    // The others are still at work, or wait for a message that this rank will never send.
    if (!wins_the_right_to_report(ranks)) std::this_thread::sleep_for(30s);
    print(error);
    MPI_Abort(MPI_COMM_WORLD, status);
  }
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  if (ending[0] == rank()) print(error);
  return ending[1];
}

}  // namespace miniapp::world
