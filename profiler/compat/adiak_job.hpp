// The facts of an MPI job. They are in a module, so that libsonde-adiak links no MPI.
#pragma once

#include <set>
#include <string>

namespace sonde::compat {

class Job {
 public:
  /// Whether MPI is running and the communicator is not null. The other calls need both.
  [[nodiscard]] virtual bool is_usable() const = 0;

  [[nodiscard]] virtual int size() const = 0;
  /// Collective.
  [[nodiscard]] virtual std::set<std::string> hosts(const std::string& own) const = 0;
  [[nodiscard]] virtual std::string standard() const = 0;
  [[nodiscard]] virtual std::string library() const = 0;

 protected:
  ~Job() = default;
};

/// The one symbol of the module. It keeps a copy of an MPI_Comm.
using OpenJob = Job*(const void* communicator);

}  // namespace sonde::compat
