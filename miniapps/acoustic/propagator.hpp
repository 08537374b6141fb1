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

stencil::Work work_of(const Problem& problem);

template <class Real>
class Propagator final : public stencil::Simulation {
 public:
  /// Gives the backend the velocities, the damping and the source.
  Propagator(const Job& job, std::unique_ptr<Backend<Real>> backend);

  stencil::Fields& fields() override { return backend_->fields(); }
  [[nodiscard]] miniapp::Values identity() const override { return identity_of(job_.problem); }
  [[nodiscard]] stencil::Work step_work() const override {
    return work_of(job_.problem).on(job_.domain.owned);
  }
  void start() override;
  void step(std::uint64_t number);
  std::uint64_t pass(std::uint64_t first, std::uint64_t /*limit*/) override {
    step(first);
    return first;
  }
  [[nodiscard]] std::vector<stencil::Stored> state(std::uint64_t steps) const override;
  void resume() override { reflect_top(); }

  /// The first `samples` rows of the traces, as a dataset of the shape (samples, nx, ny).
  [[nodiscard]] stencil::Stored stored_traces(std::uint64_t samples) const;

  /// Times the first `count` of the backend's tunings, keeps the best and returns its name. It
  /// overwrites the state.
  std::string autotune(std::size_t count);

 private:
  void update(const Box& box);
  void reflect_top();
  void set_level(Array level, Start start);

  Job job_;
  std::unique_ptr<Backend<Real>> backend_;
  stencil::Halo halo_;
};

}  // namespace acoustic
