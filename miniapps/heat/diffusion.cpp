#include "miniapps/heat/diffusion.hpp"

#include <fmt/core.h>

#include <cmath>
#include <sonde/sonde.hpp>

#include "miniapps/common/console.hpp"
#include "miniapps/stencil/fill.hpp"

namespace heat {

miniapp::Values identity_of(const Problem& problem) {
  const auto [nx, ny, nz] = problem.grid;
  return {{"app", "heat"},
          {"nx", static_cast<std::uint64_t>(nx)},
          {"ny", static_cast<std::uint64_t>(ny)},
          {"nz", static_cast<std::uint64_t>(nz)},
          {"dt", problem.dt}};
}

Diffusion::Diffusion(const Problem& problem, const stencil::Domain& domain,
                     const stencil::HaloPlan& plan, Backend& backend, bool pairs_steps)
    : problem_(problem),
      domain_(domain),
      backend_(backend),
      pairs_steps_(pairs_steps),
      halo_(plan, backend.fields()),
      mode_(domain, problem.dt) {}

void Diffusion::start() {
  stencil::fill<double>(fields(), current, fields().layout().owned(), std::cref(mode_));
  residuals_.clear();
}

std::uint64_t Diffusion::pass(std::uint64_t first, std::uint64_t limit) {
  // A residual needs the level before its step, which a pair does not keep.
  const auto has_residual = [&](std::uint64_t step) { return step % problem_.residual_every == 0; };
  const bool is_pair =
      pairs_steps_ && first < limit && !has_residual(first) && !has_residual(first + 1);
  halo_.exchange_and(
      [&](const Box& box) { is_pair ? backend_.update_twice(box) : backend_.update(box); });
  fields().swap_levels();
  if (has_residual(first)) {
    SONDE_SCOPE("residual");
    residuals_.push_back({first, std::sqrt(miniapp::world::sum(backend_.squared_change()))});
  }
  return is_pair ? first + 1 : first;
}

std::vector<stencil::Stored> Diffusion::state(std::uint64_t /*steps*/) const {
  return {stencil::stored_field("/current", current, {{}, problem_.grid}, domain_,
                                backend_.fields().layout())};
}

stencil::SnapshotKind Diffusion::snapshot_kind() const {
  stencil::Stored field = state(0).front();
  field.dataset = "temperature";
  const auto time_after = [dt = problem_.dt](std::uint64_t n) {
    return dt * static_cast<double>(n);
  };
  return {field, {1, 1, 1}, time_after, {{"units", "1"}, {"time_units", "1"}}, {}};
}

void Diffusion::judge(stencil::Outcome& outcome) {
  SONDE_SCOPE("verification");
  constexpr double smallest_height = 1e-150;  // squares of smaller numbers underflow
  const std::uint64_t steps = problem_.steps;
  const double height = mode_.amplitude(steps - 1);
  const double error = mode_.largest_error(fields(), steps);
  outcome.verdict = miniapp::Verdict::failed;
  outcome.value = error / std::max(height, smallest_height);

  for (const auto& [step, norm] : residuals_) {
    const double before = mode_.amplitude(step - 1);
    const double exact = mode_.residual(step);
    // The second term allows for the rounding of a long sum.
    const double tolerance = 2 * mode_.tolerance(step) * before * mode_.norm() + 1e-8 * exact;
    if (before >= smallest_height && !(std::abs(norm - exact) <= tolerance)) {
      outcome.explanation =
          fmt::format("The residual of step {} is {:.12g}, not {:.12g}", step, norm, exact);
    }
  }
  if (!residuals_.empty()) {
    miniapp::print_field("Residual", fmt::format("{:.9g} at step {}", residuals_.back().norm,
                                                 residuals_.back().step));
  }
  if (outcome.value > mode_.tolerance(steps)) {
    outcome.explanation = fmt::format("The field differs from the exact decay by more than {:.2g}",
                                      mode_.tolerance(steps));
  }
  if (!outcome.explanation.empty()) return;
  if (height < smallest_height) {
    outcome.verdict = miniapp::Verdict::unverified;
    outcome.explanation = "The heat is gone, so there is nothing left to check; take fewer --steps";
  } else {
    outcome.verdict = miniapp::Verdict::passed;
    outcome.explanation =
        fmt::format("The field has decayed to {:.9g} of its start, as the exact solution has",
                    mode_.amplitude(steps));
  }
}

}  // namespace heat
