#include <utility>

#include "miniapps/acoustic/describe.hpp"
#include "miniapps/acoustic/driver.hpp"
#include "miniapps/acoustic/segy/record.hpp"
#include "miniapps/acoustic/variant.hpp"
#include "miniapps/common/startup.hpp"

namespace acoustic {
namespace {

miniapp::ExitStatus run_app(int argc, char** argv) {
  std::optional<Options> options = parse_options(argc, argv);
  if (!options) return miniapp::done;
  std::optional<miniapp::Startup> startup = miniapp::start_up(options->shared.common);
  if (!startup) return miniapp::done;
  const miniapp::Device& device = startup->device;
  check_files(*options);
  Inputs inputs;
  miniapp::together([&] { inputs = read_inputs(*options); });
  Problem& problem = inputs.problem;
  stencil::Variant& variant = options->shared.variant;
  require_variant(variant, problem, device);
  problem.pairs_steps = variant == stencil::Variant::two_step;
  // The free surface mirrors a halo's depth of points below the top one.
  const int thinnest = problem.footprint().depth + (problem.has_free_surface ? 1 : 0);
  // With shots enough for all, each rank solves its own on the whole grid, and needs no halos.
  const int ranks = miniapp::world::size();
  const int sharing = std::cmp_less(problem.survey.shots(), ranks) ? ranks : 1;
  const stencil::Domain domain =
      stencil::decompose(problem.padded(), thinnest, miniapp::world::rank() % sharing, sharing);
  require_launch(options->shared, device, domain);
  const stencil::HaloPlan halo = plan_halo(domain, problem.footprint(), options->shared.halo);
  const Medium medium(problem, domain, inputs.model);
  problem.model_checksum = medium.checksum();
  settle_time_axis(problem, medium.max_velocity(), options->time);
  if (!options->wavelet.empty()) require_resolved(options->wavelet, problem);
  if (segy::is_named(options->shared.output)) segy::require_fit(problem);
  const Job job{problem, medium, domain, halo};
  if (variant == stencil::Variant::best) {
    // Pairs are chosen only where there is no halo, so the plan for it still holds.
    variant = fastest_variant(job, device);
    problem.pairs_steps = variant == stencil::Variant::two_step;
  }
  miniapp::together([&] { require_memory_for(job, *options, device); });

  miniapp::Values parameters = identity_of(problem);
  parameters.insert({{"steps", problem.steps}, {"nt", problem.samples()}});
  if (options->autotune != Autotune::off)
    parameters["autotune"] = static_cast<std::uint64_t>(options->autotune);
  stencil::Report report(options->shared, device, domain, work_of(problem), parameters);
  describe(job, inputs);

  startup->profiler.start();
  const stencil::Outcome outcome = run(job, *options, device);
  startup->profiler.stop();
  return report.finish(outcome, "Norm", startup->json);
}

}  // namespace
}  // namespace acoustic

int main(int argc, char** argv) {
  return miniapp::guarded_main("acoustic", acoustic::run_app, argc, argv);
}
