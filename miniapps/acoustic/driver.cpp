#include "miniapps/acoustic/driver.hpp"

#include <cmath>
#include <sonde/sonde.hpp>

#include "miniapps/acoustic/results.hpp"
#include "miniapps/acoustic/verify.hpp"
#include "miniapps/common/console.hpp"

namespace acoustic {
namespace {

template <class Real>
std::unique_ptr<Backend<Real>> make_backend(const Setup<Real>& setup) {
  return miniapp::for_backend(
      setup.plan.device, [&] { return make_cuda_backend(setup); },
      [&] { return make_kokkos_backend(setup); }, [&] { return make_openmp_backend(setup); });
}

/// Adds the outcome of so many shots that ran side by side.
void add(const stencil::Outcome& outcome, std::uint64_t shots, stencil::Outcome& all) {
  const auto& [timing, steps, passes] = outcome.timed;
  const miniapp::Timing& sum = all.timed.timing;
  all.timed = {
      {sum.median + timing.median, sum.min + timing.min, sum.max + timing.max, timing.runs},
      all.timed.steps + shots * steps,
      all.timed.passes + shots * passes};
  all.value = std::hypot(all.value, outcome.value);
  if (all.verdict == miniapp::Verdict::failed) return;
  all.verdict = outcome.verdict;
  all.explanation = outcome.explanation;
}

template <class Real>
stencil::Outcome run_in(const Job& job, const Options& options, const miniapp::Device& device) {
  SONDE_SCOPE("main");
  std::optional<Propagator<Real>> propagator;
  miniapp::together([&] {
    SONDE_SCOPE("allocate");
    Setup<Real> setup = set_up<Real>(job, device);
    setup.is_tuned = options.shared.variant != stencil::Variant::plain;
    setup.simd = options.shared.simd;
    propagator.emplace(job, make_backend(setup));
  });
  if (options.autotune != Autotune::off) {
    const std::size_t tries = options.autotune == Autotune::basic ? 5 : SIZE_MAX;
    miniapp::print_field("Autotuned", propagator->autotune(tries));
  }
  Results<Real> results(options.shared.output, job, *propagator);
  const std::size_t shots = job.problem.survey.shots();
  const std::size_t at_once = job.domain.is_whole() ? miniapp::world::size() : 1;
  stencil::Outcome all;
  for (std::size_t first = 0; first < shots; first += at_once) {
    const std::size_t mine = first + miniapp::world::rank() % at_once;
    propagator->aim(mine < shots ? std::optional(mine) : std::nullopt);
    stencil::Outcome outcome;
    outcome.timed = run_time_loop(*propagator, job.problem.steps, options.shared, results.hdf5(),
                                  [&] { results.add_shots(first + at_once >= shots); });
    judge<Real>(job.problem, propagator->fields(), outcome);
    if (options.shared.common.verify && outcome.verdict != miniapp::Verdict::failed) {
      compare_with_reference(job, *propagator, outcome);
    }
    add(outcome, std::min(at_once, shots - first), all);
  }
  if (job.problem.start == Start::rest)
    all.caveat =
        "a run from rest computes mostly on zeros, which may flatter the rate; time it with "
        "--start noise";
  return all;
}

}  // namespace

void require_memory_for(const Job& job, const Options& options, const miniapp::Device& device) {
  const stencil::FieldPlan plan = plan_of(job, device);
  miniapp::MemoryNeed need = plan.memory();
  const std::uint64_t velocities =
      options.shared.snapshot_every && device.gpu < 0
          ? job.domain.share_of(job.problem.physical()).points() * plan.element_bytes
          : 0;
  const bool gathers = !job.problem.survey.receivers.empty() && !job.domain.is_whole();
  need.host += std::max(velocities, options.shared.common.verify ? reference_bytes(job) : 0) +
               (gathers ? plan.sizes[traces] * sizeof(double) : 0);
  require_memory(need, device,
                 plan.sizes[traces] > 3 * plan.sizes[current]
                     ? "Most of that is the traces; try a smaller --tn or --steps."
                     : "Try a smaller -d or --nbl, or more nodes or GPUs.");
}

stencil::Outcome run(const Job& job, const Options& options, const miniapp::Device& device) {
  return job.problem.precision == Precision::float32 ? run_in<float>(job, options, device)
                                                     : run_in<double>(job, options, device);
}

}  // namespace acoustic
