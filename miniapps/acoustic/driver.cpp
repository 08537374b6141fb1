#include "miniapps/acoustic/driver.hpp"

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

template <class Real>
stencil::Outcome run_in(const Job& job, const Options& options, const miniapp::Device& device) {
  SONDE_SCOPE("main");
  std::optional<Propagator<Real>> propagator;
  miniapp::together([&] {
    SONDE_SCOPE("allocate");
    Setup<Real> setup = set_up<Real>(job, device);
    setup.is_tuned = is_tuned(options.shared, device);
    setup.simd = options.shared.simd;
    propagator.emplace(job, make_backend(setup));
  });
  if (options.autotune != Autotune::off) {
    const std::size_t tries = options.autotune == Autotune::basic ? 5 : SIZE_MAX;
    miniapp::print_field("Autotuned", propagator->autotune(tries));
  }
  stencil::Fields& fields = propagator->fields();
  const std::uint64_t steps = job.problem.steps;
  std::optional<stencil::Output> output;
  if (!options.shared.output.empty()) {
    output.emplace(options.shared.output, *propagator, steps, snapshot_kind(job, fields.layout()));
  }

  stencil::Outcome outcome;
  outcome.timed = run_time_loop(*propagator, steps, options.shared, output ? &*output : nullptr,
                                [&] { finish_output(job, *propagator, *output); });
  judge<Real>(job.problem, fields, outcome);
  if (options.shared.common.verify && outcome.verdict != miniapp::Verdict::failed) {
    compare_with_reference<Real>(job, fields, outcome);
  }
  return outcome;
}

}  // namespace

void require_memory_for(const Job& job, const Options& options, const miniapp::Device& device) {
  const stencil::FieldPlan plan = job.problem.precision == Precision::float32
                                      ? set_up<float>(job, device).plan
                                      : set_up<double>(job, device).plan;
  miniapp::MemoryNeed need = plan.memory();
  const std::uint64_t velocities =
      options.shared.snapshot_every && device.gpu < 0
          ? job.domain.share_of(job.problem.physical()).points() * plan.element_bytes
          : 0;
  need.host += std::max(velocities, options.shared.common.verify ? reference_bytes(job) : 0);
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
