// The ways in which MPI programs start, flush and end. mpi_calls.cpp and mpi_amounts.cpp have their
// messages.
#include <mpi.h>
#include <sys/resource.h>
#include <unistd.h>

#include <fstream>
#include <thread>

#include "tests/programs/managed.hpp"

void every_kind_of_call();
void threads_at_once();
void awkward_amounts();
void requests_from_before();
void calls_of_mpi_4();
void sessions_alone();

namespace {

using namespace std::chrono_literals;

int start() {
  int rank = 0;
  MPI_Init(nullptr, nullptr);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}

void work(int rank) {
  SONDE_SCOPE("main");
  {
    SONDE_SCOPE("solve");
    std::this_thread::sleep_for(rank == 2 ? 400ms : 10ms);
  }
  if (rank == 3) SONDE_SCOPE("io");
  for (int call = 0; call <= rank; ++call) SONDE_SCOPE("counted");
  MPI_Barrier(MPI_COMM_WORLD);
}

/// Argument 1 says when and where the manager is flushed.
void managed() {
  const std::string& when = arguments.at(1);
  auto manager = std::make_unique<sonde::ConfigManager>(manager_from_argument());
  manager->start();
  const int rank = start();
  work(rank);
  if (when == "before" || (when == "one_rank" && rank == 1)) manager->flush();
  if (when == "before" && rank == 0) std::fputs("flushed\n", stderr);
  if (when == "other_thread") std::thread([&] { manager->flush(); }).join();
  if (when == "destroyed" && rank % 2 == 1) manager.reset();
  if (when == "destroyed") MPI_Barrier(MPI_COMM_WORLD);
  MPI_Finalize();
  if (when == "after") manager->flush();
}

void some_ranks_only() {
  const int rank = start();
  sonde::ConfigManager manager;
  if (rank >= 2) manager.add(arguments.at(0));
  manager.start();
  work(rank);
  MPI_Finalize();
}

/// The rank in argument 1 has 4 MiB left at the flush. Rank 0 has one path, and the others many.
void short_of_memory() {
  sonde::ConfigManager manager = manager_from_argument();
  const int rank = start();
  manager.start();
  for (int path = 0; path < (rank == 0 ? 1 : 10'000); ++path)
    SONDE_SCOPE(std::string(1000, 'p') + std::to_string(path));
  rlimit before{};
  ::getrlimit(RLIMIT_AS, &before);
  rlim_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  const rlimit tight{pages * ::getpagesize() + (4U << 20U), before.rlim_max};
  if (rank == std::stoi(arguments.at(1))) ::setrlimit(RLIMIT_AS, &tight);
  manager.flush();
  ::setrlimit(RLIMIT_AS, &before);
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Finalize();
}

void no_mpi() { SONDE_SCOPE("main"); }

}  // namespace

int main(int argc, char** argv) {
  return play({{"managed", managed},
               {"some_ranks_only", some_ranks_only},
               {"short_of_memory", short_of_memory},
               {"no_mpi", no_mpi},
               {"every_kind_of_call", every_kind_of_call},
               {"threads_at_once", threads_at_once},
               {"awkward_amounts", awkward_amounts},
               {"requests_from_before", requests_from_before},
               {"calls_of_mpi_4", calls_of_mpi_4},
               {"sessions_alone", sessions_alone}},
              argc, argv);
}
