// One rank's part of a run, on any backend.
#pragma once

#include "miniapps/acoustic/backend.hpp"
#include "miniapps/acoustic/medium.hpp"
#include "miniapps/stencil/halo.hpp"
#include "miniapps/stencil/simulation.hpp"

namespace acoustic {

/// A problem, and this rank's share of it.
struct Job {
  const Problem& problem;
  const Medium& medium;
  const stencil::Domain& domain;
  const stencil::HaloPlan& halo;
};

/// For the plain variant. Allocates nothing.
template <class Real>
Setup<Real> set_up(const Job& job, const miniapp::Device& device);

stencil::FieldPlan plan_of(const Job& job, const miniapp::Device& device);

stencil::Work work_of(const Problem& problem);

/// The receivers whose traces this rank holds after gather(), as a part of receiver_numbers().
Box held_receivers(const Job& job);

/// The first `samples` rows of the traces, as a dataset of the shape (samples, nx, ny), or
/// (samples, receivers) if those are listed or the grid is 2-D.
stencil::Stored stored_traces(const Job& job, std::uint64_t samples);

template <class Real>
class Propagator final : public stencil::Simulation {
 public:
  /// Gives the backend the velocities, the damping and the receivers.
  Propagator(const Job& job, std::unique_ptr<Backend<Real>> backend);

  /// Places the source of that shot. With none, the rank sits a run out, with zeros for results.
  void aim(std::optional<std::size_t> shot);
  [[nodiscard]] std::optional<std::size_t> shot() const { return shot_; }

  stencil::Fields& fields() override { return backend_->fields(); }
  [[nodiscard]] miniapp::Values identity() const override { return identity_of(job_.problem); }
  [[nodiscard]] std::vector<std::string> optional_keys() const override {
    return optional_identity_keys();
  }
  [[nodiscard]] stencil::Work step_work() const override {
    return work_of(job_.problem).on(shot_ ? job_.domain.owned : Box{});
  }
  void start() override;
  void step(std::uint64_t number);
  std::uint64_t pass(std::uint64_t first, std::uint64_t limit) override;
  void gather() override;
  [[nodiscard]] std::vector<stencil::Stored> state(std::uint64_t steps) const override;
  void resume() override;

  /// Times the first `count` of the backend's tunings, keeps the best and returns its name. It
  /// overwrites the state.
  std::string autotune(std::size_t count);

 private:
  void update(const Box& box);
  void step_twice(std::uint64_t first);
  void record_listed(std::uint64_t sample);
  [[nodiscard]] Real wavelet_at(std::uint64_t step) const;
  void reflect_top();
  void set_level(Array level, Start start);

  Job job_;
  std::unique_ptr<Backend<Real>> backend_;
  stencil::Halo halo_;
  std::optional<std::size_t> shot_;
  Box source_nodes_;  ///< in the rank's own indices
};

}  // namespace acoustic
