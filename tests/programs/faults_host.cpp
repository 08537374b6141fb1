// As faults_gpu.cu, for the rules about threads, ranks and regions. The work is sleep, so that it
// needs no free cores.
#include <sonde/sonde.hpp>
#if WITH_MPI
#include <mpi.h>
#endif

#include <chrono>
#include <cmath>
#include <map>
#include <string>
#include <thread>

namespace {

constexpr int items = 10;

void sleep_ms(int ms) { std::this_thread::sleep_for(std::chrono::milliseconds(ms)); }

/// One of two shares of items that grow: a half of the list, or every other one.
void do_share(int share, bool is_fixed) {
  for (int item = 0; item < items; ++item) {
    if ((is_fixed ? item % 2 : 2 * item / items) == share) sleep_ms(8 * item);
  }
}

void thread_imbalance(bool is_fixed) {
  SONDE_SCOPE("work");
#pragma omp parallel for num_threads(2)
  for (int share = 0; share < 2; ++share) do_share(share, is_fixed);
}

void short_region(bool is_fixed) {
  SONDE_SCOPE("work");
  volatile double sum = 1;
  for (int index = 0; index < 3'000'000; ++index) {
    if (!is_fixed) SONDE_BEGIN("add");
    sum = 0.5 * sum + index;
    if (!is_fixed) SONDE_END("add");
  }
}

#if WITH_MPI
template <void (*body)(int, bool)>
void on_two_ranks(bool is_fixed) {
  MPI_Init(nullptr, nullptr);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Barrier(MPI_COMM_WORLD);
  {
    SONDE_SCOPE("work");
    body(rank, is_fixed);
    MPI_Barrier(MPI_COMM_WORLD);
  }
  MPI_Finalize();
}

void late_sender(int rank, bool is_fixed) {
  for (int step = 0; step < 5; ++step) {
    if (rank == 1 && !is_fixed) sleep_ms(40);
    if (rank == 1) MPI_Send(&step, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
    if (rank == 1 && is_fixed) sleep_ms(40);
    if (int got = 0; rank == 0) {
      MPI_Recv(&got, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
      sleep_ms(32);
    }
    MPI_Barrier(MPI_COMM_WORLD);
  }
}
#endif

/// 3 GB and 6 GFLOP in `outer`, a third of it in `inner`.
void declared(bool /*unused*/) {
  SONDE_WORK(1, 1, SONDE_FP64);
  SONDE_SCOPE("outer");
  SONDE_WORK(2e9, 4e9, SONDE_FP32);
  SONDE_WORK(-1, std::nan(""), SONDE_FP32);
  SONDE_SCOPE("inner");
  SONDE_WORK(1e9, 2e9, SONDE_FP64);
  sleep_ms(20);
}

}  // namespace

int main(int argc, char** argv) {
  std::map<std::string, void (*)(bool)> programs{{"thread-imbalance", thread_imbalance},
                                                 {"short-region", short_region},
                                                 {"declared", declared}};
#if WITH_MPI
  programs["rank-imbalance"] = on_two_ranks<do_share>;
  programs["late-sender"] = on_two_ranks<late_sender>;
#endif
  if (argc != 3) return 2;
  programs.at(argv[1])(std::string(argv[2]) == "fixed");
}
