// One rank's part of a run: the steps, and their check against the exact answer.
#pragma once

#include "miniapps/heat/backend.hpp"
#include "miniapps/heat/exact.hpp"
#include "miniapps/stencil/halo.hpp"
#include "miniapps/stencil/report.hpp"

namespace heat {

struct Problem {
  stencil::Index3 grid{128, 128, 128};
  double dt = 0.125;
  std::uint64_t steps = 200;
  std::uint64_t residual_every = 100;
};

/// As in stencil::Simulation.
miniapp::Values identity_of(const Problem& problem);

constexpr stencil::Work point_work{2 * sizeof(double), flops_per_point};

class Diffusion final : public stencil::Simulation {
 public:
  /// All of these must outlive it.
  Diffusion(const Problem& problem, const stencil::Domain& domain, const stencil::HaloPlan& plan,
            Backend& backend, bool pairs_steps);

  stencil::Fields& fields() override { return backend_.fields(); }
  [[nodiscard]] miniapp::Values identity() const override { return identity_of(problem_); }
  [[nodiscard]] stencil::Work step_work() const override { return point_work.on(domain_.owned); }
  void start() override;
  std::uint64_t pass(std::uint64_t first, std::uint64_t limit) override;
  [[nodiscard]] std::uint64_t next_wait(std::uint64_t first) const override {
    return (first + problem_.residual_every - 1) / problem_.residual_every *
           problem_.residual_every;
  }
  [[nodiscard]] std::vector<stencil::Stored> state(std::uint64_t steps) const override;
  void resume() override { residuals_.clear(); }

  [[nodiscard]] stencil::SnapshotKind snapshot_kind() const;

  /// Prints the residuals, and judges them and the field after the last step.
  void judge(stencil::Outcome& outcome);

 private:
  struct Residual {
    std::uint64_t step;
    double norm;
  };

  const Problem& problem_;
  const stencil::Domain& domain_;
  Backend& backend_;
  bool pairs_steps_;
  stencil::Halo halo_;
  Mode mode_;
  std::vector<Residual> residuals_;
};

}  // namespace heat
