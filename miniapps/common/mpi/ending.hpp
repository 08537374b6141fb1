// Ending a job with one message, whichever ranks have an error.
#pragma once

#include <mpi.h>

#include <string>

namespace miniapp::world {

/// Does all of leave() but MPI_Finalize. `ranks` is a communicator that is used for nothing else.
int agree_on_ending(MPI_Comm ranks, int status, const std::string& error);

}  // namespace miniapp::world
