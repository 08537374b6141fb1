// Under `sonde run`, prints the nanoseconds that Sonde adds to one MPI call, for several kinds, on
// one rank that talks to itself. Short spans of MPI_ calls alternate with the same PMPI_ calls.
#include <mpi.h>

#include <cstdio>

#include "benchmarks/timing.hpp"

namespace {

MPI_Comm comm = MPI_COMM_NULL;  // dearer than MPI_COMM_WORLD, whose ranks need no translation
double out = 1;
double in = 0;

template <auto receive, auto send, auto wait>
void exchange() {
  std::array<MPI_Request, 2> requests{};
  receive(&in, 1, MPI_DOUBLE, 0, 0, comm, &requests[0]);
  send(&out, 1, MPI_DOUBLE, 0, 0, comm, &requests[1]);
  wait(2, requests.data(), MPI_STATUSES_IGNORE);
}

template <auto send, auto receive>
void blocking() {
  send(&out, 1, MPI_DOUBLE, 0, 0, comm);
  receive(&in, 1, MPI_DOUBLE, 0, 0, comm, MPI_STATUS_IGNORE);
}

template <auto reduce>
void collective() {
  reduce(&out, &in, 1, MPI_DOUBLE, MPI_SUM, comm);
}

double added_ns(void (*wrapped)(), void (*bare)()) {
  std::array<double, 51> added{};
  for (double& ns : added) ns = median_ns(5000, wrapped) - median_ns(5000, bare);
  std::ranges::sort(added);
  return added[added.size() / 2];
}

}  // namespace

int main(int argc, char** argv) {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, argc > 1 ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &provided);
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  std::printf("%.1f %.1f %.1f\n",
              added_ns(exchange<MPI_Irecv, MPI_Isend, MPI_Waitall>,
                       exchange<PMPI_Irecv, PMPI_Isend, PMPI_Waitall>) /
                  3,
              added_ns(blocking<MPI_Send, MPI_Recv>, blocking<PMPI_Send, PMPI_Recv>) / 2,
              added_ns(collective<MPI_Allreduce>, collective<PMPI_Allreduce>));
  MPI_Finalize();
}
