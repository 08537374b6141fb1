/* Each rank visits one region once more than the rank before. The argument is a configuration. */
#include <adiak.h>
#include <caliper/cali-manager.h>
#include <caliper/cali-mpi.h>
#include <caliper/cali.h>
#include <mpi.h>

int main(int argc, char** argv) {
  int rank = 0;
  MPI_Comm world = MPI_COMM_WORLD;
  cali_ConfigManager manager;
  cali_mpi_init();
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(world, &rank);
  cali_ConfigManager_new(&manager);
  cali_ConfigManager_add(&manager, argv[1]);
  cali_ConfigManager_start(&manager);
  adiak_init(&world);
  world = MPI_COMM_NULL; /* Adiak keeps a copy */
  adiak_collect_all();
  for (int visit = 0; visit <= rank; ++visit) {
    CALI_MARK_BEGIN("work");
    MPI_Barrier(MPI_COMM_SELF);
    CALI_MARK_END("work");
  }
  adiak_fini();
  cali_ConfigManager_flush(&manager);
  cali_ConfigManager_delete(&manager);
  return MPI_Finalize();
}
