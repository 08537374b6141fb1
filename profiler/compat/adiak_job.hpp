// The facts of an MPI job. They are in a module, so that libsonde-adiak links no MPI.
#pragma once

#include <optional>
#include <set>
#include <string>

namespace sonde::compat {

struct Job {
  int size = 1;
  int rank = 0;
  std::string standard, library;
  std::set<std::string> (*hosts)(const std::string& own);  ///< collective
};

/// Gives nothing unless MPI is running and the communicator is not null.
using FindJob = std::optional<Job>();

/// The one symbol of the module. It keeps a copy of an MPI_Comm.
using OpenJob = FindJob*(const void* communicator);

}  // namespace sonde::compat
