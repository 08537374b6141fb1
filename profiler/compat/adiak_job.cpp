// It calls PMPI_ functions, so that no report counts them as the program's.
#include "compat/adiak_job.hpp"

#include <mpi.h>

#include <array>
#include <vector>

namespace {

class MpiJob final : public sonde::compat::Job {
 public:
  MPI_Comm communicator = MPI_COMM_NULL;

  [[nodiscard]] bool is_usable() const override {
    int has_started = 0;
    int has_ended = 0;
    PMPI_Initialized(&has_started);
    PMPI_Finalized(&has_ended);
    return has_started != 0 && has_ended == 0 && communicator != MPI_COMM_NULL;
  }

  [[nodiscard]] int size() const override {
    int ranks = 1;
    PMPI_Comm_size(communicator, &ranks);
    return ranks;
  }

  [[nodiscard]] std::set<std::string> hosts(const std::string& own) const override {
    using Name = std::array<char, 65>;  // HOST_NAME_MAX and a NUL
    Name name{};
    own.copy(name.data(), name.size() - 1);
    std::vector<Name> names(size());
    PMPI_Allgather(&name, sizeof name, MPI_CHAR, names.data(), sizeof name, MPI_CHAR, communicator);
    std::set<std::string> distinct;
    for (const Name& one : names) distinct.insert(one.data());
    return distinct;
  }

  [[nodiscard]] std::string standard() const override {
    int major = 0;
    int minor = 0;
    PMPI_Get_version(&major, &minor);
    return std::to_string(major) + "." + std::to_string(minor);
  }

  [[nodiscard]] std::string library() const override {
    std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> text{};
    int length = 0;
    PMPI_Get_library_version(text.data(), &length);
    return text.data();
  }
};

}  // namespace

extern "C" [[gnu::visibility("default")]] sonde::compat::Job* sonde_adiak_job(
    const void* communicator) {
  static MpiJob job;
  job.communicator = *static_cast<const MPI_Comm*>(communicator);
  return &job;
}
