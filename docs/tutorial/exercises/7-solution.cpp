// The ranks take rows in turn.
#include <mpi.h>
#include <sonde/sonde.hpp>

#include <cstdio>

#include "exercise.h"

constexpr int rows = 2000;

long long work_on(int row) {
  SONDE_LOOP_SCOPE("points");
  const int input = exercise_input();
  long long sum = 0;
  for (int point = 0; point < row; ++point) {
    SONDE_ITERATION();
    sum += (row + input) % (point + 1);
  }
  return sum;
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int ranks = 1;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  long long sum = 0;
  {
    SONDE_SCOPE("main");
    for (int row = rank; row < rows; row += ranks) sum += work_on(row);
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_LONG_LONG, MPI_SUM, MPI_COMM_WORLD);
  }
  if (rank == 0) std::printf("result %lld\n", sum);
  MPI_Finalize();
}
