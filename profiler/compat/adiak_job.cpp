// It calls PMPI_ functions, so that no report counts them as the program's.
#include "compat/adiak_job.hpp"

#include <mpi.h>

#include <array>
#include <vector>

namespace {

MPI_Comm communicator = MPI_COMM_NULL;  ///< set by adiak_init, before other threads use Adiak

std::set<std::string> hosts(const std::string& own) {
  using Name = std::array<char, 65>;  // HOST_NAME_MAX and a NUL
  Name name{};
  own.copy(name.data(), name.size() - 1);
  int size = 1;
  PMPI_Comm_size(communicator, &size);
  std::vector<Name> names(size);
  PMPI_Allgather(&name, sizeof name, MPI_CHAR, names.data(), sizeof name, MPI_CHAR, communicator);
  std::set<std::string> distinct;
  for (const Name& one : names) distinct.insert(one.data());
  return distinct;
}

std::optional<sonde::compat::Job> find_job() {
  int has_started = 0, has_ended = 0;
  PMPI_Initialized(&has_started);
  PMPI_Finalized(&has_ended);
  if (has_started == 0 || has_ended != 0 || communicator == MPI_COMM_NULL) return std::nullopt;
  int size = 1, rank = 0, major = 0, minor = 0, length = 0;
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> library{};
  PMPI_Comm_size(communicator, &size);
  PMPI_Comm_rank(communicator, &rank);
  PMPI_Get_version(&major, &minor);
  PMPI_Get_library_version(library.data(), &length);
  return {{size, rank, std::to_string(major) + "." + std::to_string(minor), library.data(), hosts}};
}

}  // namespace

extern "C" [[gnu::visibility("default")]] sonde::compat::FindJob* sonde_adiak_job(
    const void* given) {
  communicator = *static_cast<const MPI_Comm*>(given);
  return find_job;
}
