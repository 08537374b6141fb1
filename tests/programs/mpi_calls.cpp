// Each kind of MPI call in a region of its own, on four ranks. A wrong result ends the job.
#include <mpi.h>

#include <array>
#include <thread>

#include "tests/programs/managed.hpp"

namespace {

int rank = 0;
int next = 0;
int before = 0;
thread_local std::array<int, 100> out;
thread_local std::array<int, 100> in;
using Requests = std::array<MPI_Request, 2>;

void check(bool is_right) {
  if (!is_right) MPI_Abort(MPI_COMM_WORLD, 9);
}

void start(int level) {
  int size = 0;
  MPI_Init_thread(nullptr, nullptr, level, &size);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  next = (rank + 1) % size;
  before = (rank + size - 1) % size;
}

/// Three ints to the next rank, into room for a hundred.
template <class Finish>
void exchange(const char* region, Finish finish, int tag = 5) {
  SONDE_SCOPE(region);
  Requests requests{};
  out[0] = rank;
  in[0] = -1;
  MPI_Isend(out.data(), 3, MPI_INT, next, tag, MPI_COMM_WORLD, &requests[0]);
  MPI_Irecv(in.data(), 100, MPI_INT, before, tag, MPI_COMM_WORLD, &requests[1]);
  while (requests[0] != MPI_REQUEST_NULL || requests[1] != MPI_REQUEST_NULL)
    finish(requests.data());
  check(in[0] == before);
}

void completions() {
  int flag = 0;
  int index = 0;
  std::array<int, 2> indices{};
  std::array<MPI_Status, 2> statuses{};
  exchange("wait", [](MPI_Request* r) {
    for (int i : {0, 1}) MPI_Wait(r + i, MPI_STATUS_IGNORE);
  });
  exchange("test", [&](MPI_Request* r) {
    for (int i : {0, 1}) MPI_Test(r + i, &flag, statuses.data());
  });
  exchange("waitall", [](MPI_Request* r) { MPI_Waitall(2, r, MPI_STATUSES_IGNORE); });
  exchange("testall", [&](MPI_Request* r) { MPI_Testall(2, r, &flag, statuses.data()); });
  check(statuses[1].MPI_SOURCE == before);
  exchange("waitany", [&](MPI_Request* r) { MPI_Waitany(2, r, &index, MPI_STATUS_IGNORE); });
  exchange("testany", [&](MPI_Request* r) { MPI_Testany(2, r, &index, &flag, MPI_STATUS_IGNORE); });
  exchange("waitsome", [&](MPI_Request* r) {
    MPI_Waitsome(2, r, &index, indices.data(), MPI_STATUSES_IGNORE);
  });
  exchange("testsome",
           [&](MPI_Request* r) { MPI_Testsome(2, r, &index, indices.data(), statuses.data()); });
}

void persistent() {
  SONDE_FUNCTION();
  Requests requests{};
  MPI_Send_init(out.data(), 3, MPI_INT, next, 6, MPI_COMM_WORLD, &requests[0]);
  MPI_Recv_init(in.data(), 100, MPI_INT, before, 6, MPI_COMM_WORLD, &requests[1]);
  for (int round = 0; round < 5; ++round) {
    MPI_Startall(2, requests.data());
    MPI_Waitall(2, requests.data(), MPI_STATUSES_IGNORE);
  }
  MPI_Waitall(2, requests.data(), MPI_STATUSES_IGNORE);  // inactive
  for (MPI_Request& request : requests) MPI_Request_free(&request);
}

/// More requests at once than the source has quick room for.
void crowd() {
  SONDE_FUNCTION();
  std::vector<MPI_Request> requests(1200);
  std::vector<int> got(600);
  for (int i = 0; i < 600; ++i) {
    MPI_Irecv(&got[i], 1, MPI_INT, before, i % 7, MPI_COMM_WORLD, &requests[i]);
    MPI_Isend(&rank, 1, MPI_INT, next, i % 7, MPI_COMM_WORLD, &requests[600 + i]);
  }
  MPI_Waitall(1200, requests.data(), MPI_STATUSES_IGNORE);
}

/// Communicators that come and go, perhaps under one handle: rank 0 of the first is world rank 0,
/// and of the second world rank 1.
void reborn() {
  for (const int sign : {1, -1}) {
    MPI_Comm comm = MPI_COMM_NULL;
    int own = 0;
    MPI_Comm_split(MPI_COMM_WORLD, 0, sign * rank, &comm);
    MPI_Comm_rank(comm, &own);
    MPI_Sendrecv_replace(out.data(), 1, MPI_INT, 1 - own, 0, 1 - own, 0, comm, MPI_STATUS_IGNORE);
    MPI_Comm_free(&comm);
  }
}

void nothing() {
  SONDE_FUNCTION();
  Requests requests{};
  MPI_Sendrecv(out.data(), 3, MPI_INT, MPI_PROC_NULL, 0, in.data(), 3, MPI_INT, MPI_PROC_NULL, 0,
               MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Irecv(in.data(), 3, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD, &requests[0]);
  MPI_Irecv(in.data(), 3, MPI_INT, before, 5, MPI_COMM_WORLD, &requests[1]);
  MPI_Cancel(&requests[1]);
  MPI_Waitall(2, requests.data(), MPI_STATUSES_IGNORE);
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  check(MPI_Send(out.data(), 3, MPI_DATATYPE_NULL, next, 0, MPI_COMM_WORLD) != MPI_SUCCESS);
  MPI_Barrier(MPI_COMM_WORLD);
}

void matched() {
  SONDE_FUNCTION();
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Message message = MPI_MESSAGE_NULL;
  MPI_Isend(out.data(), 3, MPI_INT, next, 7, MPI_COMM_WORLD, &request);
  MPI_Mprobe(MPI_ANY_SOURCE, 7, MPI_COMM_WORLD, &message, MPI_STATUS_IGNORE);
  MPI_Mrecv(in.data(), 100, MPI_INT, &message, MPI_STATUS_IGNORE);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

/// World rank 2 sends 40 bytes to 0, and 3 to 1, on a communicator that is freed meanwhile.
void split() {
  SONDE_FUNCTION();
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, rank % 2, -rank, &half);
  if (rank >= 2) MPI_Send(out.data(), 10, MPI_INT, 1, 8, half);
  if (rank < 2) MPI_Irecv(in.data(), 100, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, half, &request);
  MPI_Comm_free(&half);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

void collectives() {
  SONDE_FUNCTION();
  const std::array counts{1, 2, 3, 4};
  const std::array starts{0, 10, 20, 30};
  const std::array own{rank + 1, rank + 1, rank + 1, rank + 1};
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Bcast(out.data(), 5, MPI_INT, 0, MPI_COMM_WORLD);
  MPI_Iallreduce(MPI_IN_PLACE, in.data(), 6, MPI_INT, MPI_MAX, MPI_COMM_WORLD, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, in.data(), counts.data(), starts.data(),
                 MPI_INT, MPI_COMM_WORLD);
  MPI_Scatter(out.data(), 7, rank == 0 ? MPI_INT : MPI_DATATYPE_NULL, in.data(), 7, MPI_INT, 0,
              MPI_COMM_WORLD);
  MPI_Alltoall(out.data(), 2, MPI_INT, in.data(), 2, MPI_INT, MPI_COMM_WORLD);
  MPI_Alltoallv(out.data(), counts.data(), starts.data(), MPI_INT, in.data(), own.data(),
                starts.data(), MPI_INT, MPI_COMM_WORLD);
  MPI_Comm ring = MPI_COMM_NULL;
  MPI_Cart_create(MPI_COMM_WORLD, 1, &counts[3], counts.data(), 0, &ring);
  MPI_Neighbor_alltoall(out.data(), 9, MPI_INT, in.data(), 9, MPI_INT, ring);
  MPI_Comm_free(&ring);
}

void one_sided() {
  SONDE_FUNCTION();
  int* exposed = nullptr;
  MPI_Win window = MPI_WIN_NULL;
  MPI_Win_allocate(400, 4, MPI_INFO_NULL, MPI_COMM_WORLD, static_cast<void*>(&exposed), &window);
  MPI_Win_fence(0, window);
  MPI_Put(&rank, 1, MPI_INT, next, 0, 1, MPI_INT, window);
  MPI_Get(in.data(), 50, MPI_INT, next, 1, 50, MPI_INT, window);
  MPI_Win_fence(0, window);
  check(exposed[0] == before);
  MPI_Win_free(&window);
}

}  // namespace

void every_kind_of_call() {
  start(MPI_THREAD_SINGLE);
  for (void (*part)() : {nothing, completions, persistent, matched, split, collectives, one_sided})
    part();
  MPI_Finalize();
}

void threads_at_once() {
  start(MPI_THREAD_MULTIPLE);
  std::vector<std::jthread> threads;
  for (const int tag : {1, 2, 3}) {
    threads.emplace_back([tag] {
      for (int round = 0; round < 300; ++round) {
        exchange(
            "thread", [](MPI_Request* r) { MPI_Waitall(2, r, MPI_STATUSES_IGNORE); }, tag);
      }
    });
  }
  threads.clear();
  crowd();
  reborn();
  MPI_Finalize();
}
