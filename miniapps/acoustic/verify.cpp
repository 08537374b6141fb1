#include "miniapps/acoustic/verify.hpp"

#include <fmt/core.h>

#include <cmath>
#include <sonde/sonde.hpp>

#include "miniapps/common/console.hpp"

namespace acoustic {
namespace {

using miniapp::Verdict;
namespace world = miniapp::world;

/// With 40 absorbing points, from rest. These are from Devito 4.8.23; one point along y stands
/// for a 2-D grid.
struct Known {
  Index3 shape;
  double spacing;
  double dt;
  std::uint64_t samples;
  double norm;
  int order = 4;
  Model model = Model::layered;
  bool has_free_surface = false;
  Scheme scheme = Scheme::ot2;
  Interpolation interpolation = Interpolation::linear;
  bool is_from_float32 = false;
};

constexpr Index3 cube{50, 50, 50};
constexpr Index3 brick{60, 50, 40};
constexpr std::array known_norms{
    Known{{51, 51, 51}, 15, 1.941, 645, 327.538062},
    Known{{100, 100, 100}, 15, 1.941, 259, 320.066210},
    Known{{51, 1, 51}, 15, 2.377, 317, 577.644991},
    Known{{200, 1, 150}, 15, 2.224, 339, 370.801330, 8, Model::layered, true},
    Known{brick, 15, 1.816, 167, 297.456338, 8},
    Known{brick, 15, 4.529, 68, 188.945129, 4, Model::constant},
    Known{brick, 15, 1.941, 156, 178.887340, 4, Model::layered, true},
    Known{brick, 15, 1.941, 156, 313.053349, 4, Model::layered, false, Scheme::ot4},
    Known{cube, 20, 2.588, 388, 459.339123},
    Known{cube, 20, 2.588, 388, 509.068107, 4, Model::layered, false, Scheme::ot2,
          Interpolation::sinc},
    Known{cube, 20, 2.588, 388, 370.2174, 4, Model::layered, true, Scheme::ot2,
          Interpolation::linear, true},
    Known{cube, 20, 2.588, 388, 402.2164, 4, Model::layered, true, Scheme::ot2, Interpolation::sinc,
          true}};

const Known* find_known(const Problem& problem) {
  if (problem.absorbing != 40 || problem.start != Start::rest) return nullptr;
  const auto& [sources, has_shots, receivers, wavelet] = problem.survey;
  if (!sources.empty() || !receivers.empty() || wavelet != Wavelet()) return nullptr;
  const auto choices = [](const auto& of) {
    return std::tuple(of.shape, of.order, of.model, of.has_free_surface, of.scheme,
                      of.interpolation);
  };
  for (const Known& known : known_norms) {
    const double dt =
        problem.precision == Precision::float32 ? static_cast<float>(known.dt) : known.dt;
    if (choices(known) == choices(problem) && problem.is_flat == (known.shape[1] == 1) &&
        problem.has_one_spacing() && known.spacing == problem.spacing[0] && dt == problem.dt &&
        known.samples == problem.samples()) {
      return &known;
    }
  }
  return nullptr;
}

/// The sum of term(n) squared, over all ranks.
template <class Term>
double norm_of(std::size_t count, Term term) {
  double sum = 0;
#pragma omp parallel for simd reduction(+ : sum)
  for (std::size_t n = 0; n < count; ++n) sum += term(n) * term(n);
  return std::sqrt(world::sum(sum));
}

/// The same over the points of a field.
template <class Term>
double norm_of(const Index3& sides, Term term) {
  double sum = 0;
#pragma omp parallel for collapse(2) reduction(+ : sum)
  for (int i = 0; i < sides[0]; ++i) {
    for (int j = 0; j < sides[1]; ++j) {
      for (int k = 0; k < sides[2]; ++k) sum += term(i, j, k) * term(i, j, k);
    }
  }
  return std::sqrt(world::sum(sum));
}

/// Gives `use` a function that reads an array: the traces by position, or the field by point.
template <class Real, class Use>
void with_traces(stencil::Fields& fields, Use use) {
  fields.read(traces, [&](const void* memory) {
    use([values = static_cast<const Real*>(memory)](std::size_t n) { return double{values[n]}; });
  });
}

template <class Real, class Use>
void with_field(stencil::Fields& fields, Use use) {
  fields.read(current, [&](const void* memory) {
    use([values = static_cast<const Real*>(memory), &layout = fields.layout()](
            int i, int j, int k) { return double{values[layout.index(i, j, k)]}; });
  });
}

miniapp::Device host() { return {"openmp", "reference"}; }

}  // namespace

template <class Real>
void judge(const Problem& problem, stencil::Fields& fields, stencil::Outcome& outcome) {
  SONDE_SCOPE("verification");
  double field_norm = 0;
  with_traces<Real>(fields,
                    [&](auto at) { outcome.value = norm_of(fields.plan().sizes[traces], at); });
  with_field<Real>(fields, [&](auto at) { field_norm = norm_of(fields.layout().sides, at); });
  if (!std::isfinite(outcome.value + field_norm)) {
    outcome.verdict = Verdict::failed;
    outcome.explanation = "The wavefield holds a NaN or an infinity";
  } else if (const Known* known = find_known(problem)) {
    const double tolerance = std::is_same_v<Real, float> || known->is_from_float32 ? 2e-5 : 1e-7;
    const bool agrees = std::abs(outcome.value / known->norm - 1) <= tolerance;
    outcome.verdict = agrees ? Verdict::passed : Verdict::failed;
    outcome.explanation =
        fmt::format("The norm on record is {}, to within {:g}", known->norm, tolerance);
  } else {
    outcome.explanation = "No norm is on record for these options; --verify checks the run";
  }
}

template <class Real>
void compare_with_reference(const Job& job, Propagator<Real>& run, stencil::Outcome& outcome) {
  SONDE_SCOPE("verify_against_reference");
  stencil::Fields& fields = run.fields();
  const miniapp::Progress progress("Computing the reference");
  // Whatever the run's own mode, so that a fault in that shows.
  const stencil::HaloPlan basic =
      plan_halo(job.domain, job.problem.footprint(), stencil::HaloMode::basic);
  const Job again{job.problem, job.medium, job.domain, basic};
  Propagator<double> reference(again, make_reference_backend(set_up<double>(again, host())));
  reference.aim(run.shot());
  reference.start();
  for (std::uint64_t step = 1; step <= job.problem.steps; ++step) {
    reference.step(step);
    if (step % (job.problem.steps / 100 + 1) == 0) progress.update(step, job.problem.steps);
  }
  reference.gather();

  const auto share = [](double error, double of) { return error == 0 ? 0 : error / of; };
  double in_traces = 0;
  double in_field = 0;
  double typical = 0;  // the norm of one sample
  with_traces<double>(reference.fields(), [&](auto expected) {
    with_traces<Real>(fields, [&](auto found) {
      const std::size_t count = fields.plan().sizes[traces];
      const double norm = norm_of(count, expected);
      in_traces =
          share(norm_of(count, [&](std::size_t n) { return found(n) - expected(n); }), norm);
      typical = norm / std::sqrt(static_cast<double>(job.problem.steps));
    });
  });
  with_field<double>(reference.fields(), [&](auto expected) {
    with_field<Real>(fields, [&](auto found) {
      const Index3& sides = fields.layout().sides;
      const auto difference = [&](int i, int j, int k) {
        return found(i, j, k) - expected(i, j, k);
      };
      // Once the wave has been absorbed, the field is mostly what rounding has left of it.
      in_field = share(norm_of(sides, difference), std::max(norm_of(sides, expected), typical));
    });
  });
  // Rounding adds up with the steps, and weighs more the less that each step changes.
  const double fineness = stability_bound(job.problem, job.medium.max_velocity()) / job.problem.dt;
  const double tolerance =
      std::min(200 * std::numeric_limits<Real>::epsilon() *
                   std::sqrt(fineness * static_cast<double>(job.problem.steps + 100)),
               0.05);
  const bool agrees = in_traces <= tolerance && in_field <= tolerance;
  outcome.verdict = agrees ? Verdict::passed : Verdict::failed;
  outcome.explanation = fmt::format(
      "The traces differ from the reference by {:.1e} and the field by {:.1e}; {:.1e} is allowed",
      in_traces, in_field, tolerance);
}

std::uint64_t reference_bytes(const Job& job) {
  return set_up<double>(job, host()).plan.memory().host;
}

template void judge<float>(const Problem&, stencil::Fields&, stencil::Outcome&);
template void judge<double>(const Problem&, stencil::Fields&, stencil::Outcome&);
template void compare_with_reference<float>(const Job&, Propagator<float>&, stencil::Outcome&);
template void compare_with_reference<double>(const Job&, Propagator<double>&, stencil::Outcome&);

}  // namespace acoustic
