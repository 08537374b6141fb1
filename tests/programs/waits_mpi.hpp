// What the programs with planted waits between ranks share.
#pragma once

#include <mpi.h>

#include <array>

#include "tests/programs/waits.hpp"

inline int rank = 0;
inline int ranks = 0;

/// A rank of an open chain, or nobody beyond its ends.
inline int in_chain(int other) { return other >= 0 && other < ranks ? other : MPI_PROC_NULL; }

[[gnu::noinline]] inline void sum_up(MPI_Comm among = MPI_COMM_WORLD) {
  double value = 1;
  MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_SUM, among);
}

/// An exchange with both neighbours in a ring, from its start to its end.
class Halo {
 public:
  Halo() {
    const std::array neighbours{(rank + ranks - 1) % ranks, (rank + 1) % ranks};
    for (int side = 0; side < 2; ++side) {
      MPI_Irecv(&ghosts_[side], 1, MPI_DOUBLE, neighbours[side], 1 - side, MPI_COMM_WORLD,
                &requests_[side]);
    }
    for (int side = 0; side < 2; ++side) {
      MPI_Isend(&edge_, 1, MPI_DOUBLE, neighbours[side], side, MPI_COMM_WORLD,
                &requests_[2 + side]);
    }
  }
  Halo(const Halo&) = delete;
  Halo& operator=(const Halo&) = delete;
  ~Halo() { MPI_Waitall(4, requests_.data(), MPI_STATUSES_IGNORE); }

  void make_progress() {
    int is_done = 0;
    for (MPI_Request& request : requests_) MPI_Test(&request, &is_done, MPI_STATUS_IGNORE);
  }

 private:
  double edge_ = 0;
  std::array<double, 2> ghosts_{};
  std::array<MPI_Request, 4> requests_{};
};

[[gnu::noinline]] inline void exchange_in_ring() { const Halo halo; }

inline int play_on_ranks(
    const Cases& cases, int argc, char** argv,
    void (*meet)() = [] { MPI_Barrier(MPI_COMM_WORLD); }) {
  const Case* chosen = chosen_case(cases, argc, argv);
  if (chosen == nullptr) return 2;
  int level = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &level);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  if (ranks % 2 != 0) {
    if (rank == 0) std::fputs("The cases need an even number of ranks.\n", stderr);
    MPI_Finalize();
    return 2;
  }
  const double seconds = time_steps(*chosen, meet);
  if (rank == 0) print_seconds(seconds);
  MPI_Finalize();
  return 0;
}
