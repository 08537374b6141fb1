// What the core does for a source that knows the ranks of a job. See Recorder::job().
#pragma once

#include "model/ranks.hpp"

namespace sonde::core {

/// One thread of every rank calls starts() in MPI_Init, and ends() in MPI_Finalize.
class JobRecorder {
 public:
  virtual void starts(model::Ranks& ranks) noexcept = 0;
  virtual void ends() noexcept = 0;

 protected:
  ~JobRecorder() = default;
};

}  // namespace sonde::core
