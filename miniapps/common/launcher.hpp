// What mpirun or srun says about the other processes on this node, with or without MPI.
#pragma once

#include <algorithm>
#include <array>
#include <cstdlib>
#include <initializer_list>

namespace miniapp {

inline long first_number_in_environment(std::initializer_list<const char*> variables) {
  for (const char* variable : variables) {
    if (const char* value = std::getenv(variable)) return std::strtol(value, nullptr, 10);
  }
  return 0;
}

/// Whether the launcher offers PMI, PMIx or their like, through which ranks find each other.
inline bool has_process_manager() {
  return std::ranges::any_of(std::array{"OMPI_COMM_WORLD_SIZE", "PMIX_RANK", "PMI_RANK", "PMI_ID",
                                        "MPIRUN_RANK", "PALS_RANKID", "ALPS_APP_PE"},
                             [](const char* variable) { return std::getenv(variable) != nullptr; });
}

/// Whether mpirun, srun or their like started this process, and waits for it to join the others.
inline bool is_launched() {
  return has_process_manager() || std::getenv("SLURM_STEP_NUM_TASKS") != nullptr;
}

struct Node {
  long rank = 0;  ///< of this process among those on the node
  long ranks = 1;
  long cores = 0;  ///< that they may use between them; 0 if that is not known
};

inline Node node_by_environment() {
  return {std::max(0L, first_number_in_environment(
                           {"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "SLURM_LOCALID"})),
          std::max(1L, first_number_in_environment({"OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS",
                                                    "SLURM_STEP_TASKS_PER_NODE"}))};
}

}  // namespace miniapp
