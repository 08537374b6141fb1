// Threads that all call MPI at once, in a program that knows nothing of Sonde. It prints what they
// computed, which is the same in every run. Its argument is the number of rounds.
#include <mpi.h>

#include <array>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <future>
#include <thread>
#include <vector>

namespace {

int rank = 0;
int size = 0;

/// Exchanges numbers around the ring in all of MPI's ways, on a communicator of the thread's own
/// that it replaces now and then, and on one that all share.
unsigned exchange(MPI_Comm own, MPI_Comm shared, int tag, int rounds) {
  const int next = (rank + 1) % size;
  const int before = (rank + size - 1) % size;
  unsigned out = rank + tag;
  unsigned in = 0;
  std::array<MPI_Request, 2> requests{};
  std::array<MPI_Request, 2> persistent{};
  MPI_Recv_init(&in, 1, MPI_UNSIGNED, before, tag, shared, &persistent[0]);
  MPI_Send_init(&out, 1, MPI_UNSIGNED, next, tag, shared, &persistent[1]);
  for (int round = 0; round < rounds; ++round) {
    if (round % 100 == 99) {
      MPI_Comm old = own;
      MPI_Comm_dup(old, &own);
      MPI_Comm_free(&old);
    }
    if (round % 4 == 0) {
      MPI_Startall(2, persistent.data());
      MPI_Waitall(2, persistent.data(), MPI_STATUSES_IGNORE);
    } else if (round % 4 == 1) {
      MPI_Irecv(&in, 1, MPI_UNSIGNED, MPI_ANY_SOURCE, tag, shared, &requests[0]);
      MPI_Isend(&out, 1, MPI_UNSIGNED, next, tag, shared, &requests[1]);
      for (int left = 2, index = 0; left > 0; --left)
        MPI_Waitany(2, requests.data(), &index, MPI_STATUS_IGNORE);
    } else if (round % 4 == 2) {
      MPI_Message message = MPI_MESSAGE_NULL;
      MPI_Isend(&out, 1, MPI_UNSIGNED, next, tag, own, &requests[0]);
      MPI_Mprobe(before, tag, own, &message, MPI_STATUS_IGNORE);
      MPI_Mrecv(&in, 1, MPI_UNSIGNED, &message, MPI_STATUS_IGNORE);
      MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
    } else {
      MPI_Allreduce(&out, &in, 1, MPI_UNSIGNED, MPI_SUM, own);
    }
    out = out * 30 + in + round;
  }
  for (MPI_Request& request : persistent) MPI_Request_free(&request);
  MPI_Comm_free(&own);
  return out;
}

/// The variable that the other thread counts in, while there is one.
std::atomic<std::atomic<long>*> counter = nullptr;
std::atomic<bool> has_counted = false;

/// Its variable lies just above the return address of each call, where a function with more
/// arguments would have them. No function here has been called before.
[[gnu::noinline, gnu::flatten]] long poll_while_another_thread_counts(int rounds) {
  std::atomic<long> own = 0;
  static MPI_Request none = MPI_REQUEST_NULL;
  static int flag = 0;
  static int index = 0;
  const auto until_it_counts = [&] {
    for (const long seen = own; own == seen;) continue;
  };
  counter = &own;
  for (int round = 0; round < rounds; ++round) {
    const auto call = [&](auto function, auto... arguments) {
      if (round == 0) until_it_counts();
      function(arguments...);
    };
    call(MPI_Test, &none, &flag, MPI_STATUS_IGNORE);
    call(MPI_Testall, 1, &none, &flag, MPI_STATUSES_IGNORE);
    call(MPI_Testany, 1, &none, &index, &flag, MPI_STATUS_IGNORE);
    call(MPI_Testsome, 1, &none, &flag, &index, MPI_STATUSES_IGNORE);
    call(MPI_Waitsome, 1, &none, &flag, &index, MPI_STATUSES_IGNORE);
    call(MPI_Iprobe, 0, 0, MPI_COMM_SELF, &flag, MPI_STATUS_IGNORE);
    call(MPI_Barrier, MPI_COMM_SELF);
    call(MPI_Bcast, &flag, 1, MPI_INT, 0, MPI_COMM_SELF);
  }
  counter = nullptr;
  while (!has_counted) std::this_thread::yield();
  return own;
}

long count() {
  while (counter == nullptr) std::this_thread::yield();
  long steps = 0;
  for (; std::atomic<long>* theirs = counter; ++steps) ++*theirs;
  has_counted = true;
  return steps;
}

}  // namespace

int main(int argc, char** argv) {
  int level = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  const int rounds = std::atoi(argv[1]);
  MPI_Comm shared = MPI_COMM_NULL;
  MPI_Comm_dup(MPI_COMM_WORLD, &shared);
  std::array<unsigned, 3> results{};
  std::vector<std::jthread> threads;
  for (int tag = 0; tag < 3; ++tag) {
    MPI_Comm own = MPI_COMM_NULL;
    MPI_Comm_dup(MPI_COMM_WORLD, &own);
    threads.emplace_back([=, &results] { results[tag] = exchange(own, shared, tag, rounds); });
  }
  threads.clear();
  if (rank == 0) {
    std::future<long> counted = std::async(std::launch::async, count);
    const long kept = poll_while_another_thread_counts(rounds);
    const long lost = counted.get() - kept;
    std::printf("%u %u %u, %ld lost\n", results[0], results[1], results[2], lost);
  }
  MPI_Finalize();
}
