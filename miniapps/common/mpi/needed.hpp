// Whether to start MPI under `srun --mpi=none`, where most MPI libraries abort.
#pragma once

#include <algorithm>
#include <span>
#include <string_view>

#include "miniapps/common/launcher.hpp"

namespace miniapp::world {

/// False if srun gives the process no way to reach others, and it has no use for one: it is the
/// only task, or `words` only ask a question. Otherwise MPI may work through Slurm's own library.
inline bool may_need_mpi(std::span<char*> words) {
  const long tasks = first_number_in_environment({"SLURM_STEP_NUM_TASKS"});
  if (tasks == 0 || has_process_manager()) return true;
  return tasks > 1 && std::ranges::none_of(words, [](std::string_view word) {
           return word == "--help" || word == "--version" || word == "--list";
         });
}

}  // namespace miniapp::world
