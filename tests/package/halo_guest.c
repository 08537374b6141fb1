/* In visit N to a region, from 0 to 2, each rank sends 100 N bytes to each of the next N ranks,
 * twice. */
#include <caliper/cali-mpi.h>
#include <caliper/cali.h>

int main(int argc, char** argv) {
  char sent[200] = {0};
  char received[200];
  int rank = 0;
  int size = 1;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  CALI_MARK_BEGIN("step");
  for (int visit = 0; visit < 3; ++visit) {
    CALI_MARK_COMM_REGION_BEGIN("halo");
    for (int message = 0; message < 2 * visit; ++message) {
      const int distance = 1 + message / 2;
      MPI_Sendrecv(sent, 100 * visit, MPI_CHAR, (rank + distance) % size, 0, received, 200,
                   MPI_CHAR, (rank + 2 * size - distance) % size, 0, MPI_COMM_WORLD,
                   MPI_STATUS_IGNORE);
    }
    CALI_MARK_COMM_REGION_END("halo");
  }
  CALI_MARK_BEGIN("compute");
  SONDE_COUNT("cells", rank + 0.5 * (rank == 2));
  CALI_MARK_END("compute");
  MPI_Barrier(MPI_COMM_WORLD);
  CALI_MARK_END("step");
  return MPI_Finalize();
}
