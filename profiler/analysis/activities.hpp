// Names for the activities of a job, and for the functions that samples found in them.
#pragma once

#include "analysis/advice/places.hpp"
#include "model/waits.hpp"

namespace sonde::analysis {

/// As in `late sender`.
std::string_view name_of(model::WaitState state);

/// As in `MPI_Recv in exchange (halo.cpp:40)`, of the call that it is or that it leads to.
std::string call_text(const model::Activity& activity);

/// As in `main/solve`, `work before MPI_Recv in exchange (halo.cpp:40)`, or the name of a kernel.
std::string activity_text(const model::Activity& activity);

enum class Weight : std::uint8_t {
  time,
  awake,  ///< the time in which a thread wanted a processor
  path,   ///< on the critical path
  delay,  ///< by how much a visit that others waited for had more of it than the other visits
};

/// The sampled functions of some activities, each with its heaviest line, the heaviest first. The
/// weights are shares of the activities' own: their time, their time on the path, or their cost.
std::vector<Blame::Share> functions_of(std::span<const model::Activity* const> activities,
                                       Weight weight);

/// As in `rank 2`, `thread 1` or `rank 2, thread 1`; empty if the job has no other.
std::string who_text(const model::Most& most, const model::Activity& activity,
                     const model::Waits& waits);

}  // namespace sonde::analysis
