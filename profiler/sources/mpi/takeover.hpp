// Putting the entry points in the place of MPI's functions, once a process has them.
#pragma once

namespace sonde::mpi {

/// Looks at the modules that have been loaded since the last time.
void take_over() noexcept;

/// Tells the reports, once, what keeps Sonde from measuring exactly.
void note_limits() noexcept;

}  // namespace sonde::mpi
