// Telling the core which rank this process is, and when the job ends.
#pragma once

#include <mpi.h>

namespace sonde::mpi {

/// Before MPI_Init.
void expect_job();

/// After MPI_Init: gives the core a private line to the other ranks, and its turn in MPI_Finalize.
/// False if the MPI_Init that was called did not start the library that Sonde was built with.
bool start_job();

/// If MPI was started without Sonde seeing it, the rank reports alone.
void notice_missed_start();

/// After MPI_Session_init, with the group of all processes. Without MPI_Init, the rank reports
/// alone.
void start_session(MPI_Group world);

}  // namespace sonde::mpi
