// What mpirun or srun says about the other processes on this node, with or without MPI.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <initializer_list>

namespace miniapp {

inline long first_number_in_environment(std::initializer_list<const char*> variables) {
  for (const char* variable : variables) {
    if (const char* value = std::getenv(variable)) return std::strtol(value, nullptr, 10);
  }
  return 0;
}

inline long rank_on_node() {
  return std::max(0L, first_number_in_environment(
                          {"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "SLURM_LOCALID"}));
}

inline long ranks_on_node() {
  return std::max(1L, first_number_in_environment({"OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS",
                                                   "SLURM_STEP_TASKS_PER_NODE"}));
}

}  // namespace miniapp
