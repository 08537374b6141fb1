// XSBench's event variants 0 to 6 and history mode, as sequences of phases. A backend supplies the
// phases.
#pragma once

#include "miniapps/lookup/backend.hpp"
#include "miniapps/lookup/scoring.hpp"
#include "miniapps/lookup/workload.hpp"

namespace lookup {

/// The phases of one batch. On a device a phase may return before its work is done; the next one
/// still sees all of it.
class Phases {
 public:
  explicit Phases(Plan plan) : plan_(std::move(plan)) {}
  virtual ~Phases() = default;

  virtual void follow_particles(Batch batch) = 0;
  virtual void sample_and_look_up(Batch batch) = 0;
  virtual void sample(Batch batch) = 0;
  virtual std::uint64_t count(int material) = 0;
  virtual void move_fuel_to_front() = 0;
  virtual void sort_by_material() = 0;
  /// `part` holds positions in the batch; here all of one material.
  virtual void sort_by_energy(Batch part) = 0;
  /// Looks up those samples in `part` that are of `materials`.
  virtual void look_up(Batch part, unsigned materials) = 0;
  /// Returns once all is done.
  virtual std::uint64_t sum_scores() = 0;

 protected:
  /// Runs one batch and returns its summed scores. Unless the plan is asynchronous, the regions of
  /// sampling and of the lookups end by waiting for `backend`, so that each has its own time.
  std::uint64_t run_strategy(Batch batch, Backend& backend);

  Plan plan_;
  std::uint64_t size_ = 0;  ///< of the current batch
};

}  // namespace lookup
