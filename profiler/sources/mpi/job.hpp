#pragma once

namespace sonde::mpi {

/// After MPI_Init: gives the core a private line to the other ranks, and its turn in MPI_Finalize.
void start_job();

}  // namespace sonde::mpi
