// Telling the core which rank this process is, and when the job ends.
#pragma once

#include "sources/mpi/control.hpp"
#include "sources/mpi/line.hpp"
#include "sources/mpi/peers.hpp"

namespace sonde::mpi {

inline std::atomic<bool> has_world = false;  ///< any thread's first call of a function may set it

inline bool is_running() {
  int has_started = 0;
  int has_ended = 0;
  PMPI_Initialized(&has_started);
  PMPI_Finalized(&has_ended);
  return has_started != 0 && has_ended == 0;
}

inline Line world_line() { return {rank_in(MPI_COMM_WORLD), size_of(MPI_COMM_WORLD)}; }

inline int end_job(MPI_Comm /*comm*/, int /*key*/, void* line, void* /*state*/) {
  note_skipped_calls();
  core::recorder().job().ends();
  quietly([&] { static_cast<Line*>(line)->disconnect(); });
  return MPI_SUCCESS;
}

/// Before MPI_Init.
inline void expect_job() { has_world = true; }

/// After MPI_Init: gives the core a private line to the other ranks, and its turn in MPI_Finalize.
/// False if the MPI_Init that was called did not start the library that Sonde was built with.
inline bool start_job() {
  if (!is_running()) return false;
  int level = MPI_THREAD_MULTIPLE;
  PMPI_Query_thread(&level);
  if (level != MPI_THREAD_MULTIPLE && session_world == MPI_GROUP_NULL)
    TableLock::is_needed.set(false);
  static Line& line = *new Line(world_line());  // MPI_Finalize may be called by a destructor
  const auto start = std::chrono::steady_clock::now();
  line.connect();
  if (line.size() < line.world_size() && line.rank() == 0) {
    const std::chrono::duration<double> waited = std::chrono::steady_clock::now() - start;
    core::recorder().omit(0, "Seconds of the wall time in which Sonde waited for ranks without it",
                          waited.count());
  }
  // MPI_Finalize deletes the attributes of MPI_COMM_SELF first, and the oldest of them last.
  int key = MPI_KEYVAL_INVALID;
  PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, end_job, &key, nullptr);
  PMPI_Comm_set_attr(MPI_COMM_SELF, key, &line);
  core::recorder().job().starts(line);
  return true;
}

/// If MPI was started without Sonde seeing it, the rank reports alone.
inline void notice_missed_start() {
  if (has_world || !is_running() || has_world.exchange(true)) return;
  Line alone = world_line();
  core::recorder().job().starts(alone);
}

/// After MPI_Session_init, with the group of all processes. Without MPI_Init, the rank reports
/// alone.
inline void start_session(MPI_Group world) {
  TableLock::is_needed.set(true);  // each session has a thread level of its own
  session_world = world;
  if (has_world) return;
  int rank = 0;
  int size = 1;
  PMPI_Group_rank(world, &rank);
  PMPI_Group_size(world, &size);
  Line alone(rank, size);
  core::recorder().job().starts(alone);
}

}  // namespace sonde::mpi
