// MPI_Pcontrol, by which a program turns the measuring of its MPI calls off and on.
#pragma once

#include <atomic>

#include "core/recorder.hpp"

namespace sonde::mpi {

// A pause holds for all threads, and each of them counts the calls that it skips.
inline std::atomic<bool> is_paused = false;
inline std::atomic<std::uint64_t> skipped_calls = 0;

inline void note_skipped_calls() {
  if (const std::uint64_t calls = skipped_calls.exchange(0); calls > 0) {
    core::recorder().omit(model::feature::mpi, "MPI calls left out between MPI_Pcontrol(0) and (1)",
                          static_cast<double>(calls));
  }
}

/// The first skipped call is noted at once, for a report that is made before the pause ends.
[[gnu::cold, gnu::noinline]] inline void skip_call() {
  static std::atomic_flag has_skipped;
  ++skipped_calls;
  if (!has_skipped.test_and_set()) note_skipped_calls();
}

/// The standard gives the levels 0 and 1 this meaning. Others are for other tools.
inline void control(int level) {
  if (level == 0 || level == 1) is_paused = level == 0;
  note_skipped_calls();
}

}  // namespace sonde::mpi
