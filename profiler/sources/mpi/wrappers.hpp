// What libsonde-mpi-wrappers, which is built for one MPI library, offers to the entry points.
#pragma once

namespace sonde::mpi {

struct Wrappers {
  /// The function that measures the calls of `name` and passes them to `next`; or else `next`.
  void* (*wrap)(const char* name, void* next);
  /// Obeys MPI_Pcontrol.
  void (*control)(int level);
};

constexpr const char* another_library =
    "the program's MPI library is not the one that Sonde was built with";

}  // namespace sonde::mpi
