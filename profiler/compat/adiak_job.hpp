// The facts of an MPI job. They are in a module, so that libsonde-adiak links no MPI.
#pragma once

#include <set>
#include <string>

namespace sonde::compat {

class Job {
 public:
  /// Keeps a copy of an MPI_Comm.
  virtual void use(const void* communicator) = 0;
  /// Whether MPI is running and the communicator is not null. The other calls need that.
  [[nodiscard]] virtual bool is_usable() const = 0;

  [[nodiscard]] virtual int size() const = 0;
  /// Collective.
  [[nodiscard]] virtual std::set<std::string> hosts(const std::string& own) const = 0;
  [[nodiscard]] virtual std::string standard() const = 0;
  [[nodiscard]] virtual std::string library() const = 0;

 protected:
  ~Job() = default;
};

}  // namespace sonde::compat
