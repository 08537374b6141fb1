#include <fmt/format.h>

#include "miniapps/acoustic/driver.hpp"
#include "miniapps/common/console.hpp"
#include "miniapps/common/startup.hpp"

namespace acoustic {
namespace {

void print_problem(const Problem& problem) {
  const miniapp::Values values = identity_of(problem);
  const auto text = [&](const char* key) { return std::get<std::string>(values.at(key)); };
  miniapp::print_field("Grid", fmt::format("{} points, {} m apart; {} with the absorbing layers",
                                           fmt::join(problem.shape, " x "), problem.spacing,
                                           fmt::join(problem.padded(), " x ")));
  miniapp::print_field("Scheme", fmt::format("{}, order {}, {}, {} model{}", text("kernel"),
                                             problem.order, text("dtype"), text("model"),
                                             problem.has_free_surface ? ", free surface" : ""));
  miniapp::print_field("Time", fmt::format("{} steps of {:.6g} ms",
                                           miniapp::with_commas(problem.steps), problem.dt));
  std::fflush(stdout);
}

miniapp::ExitStatus run_app(int argc, char** argv) {
  const std::optional<Options> options = parse_options(argc, argv);
  if (!options) return miniapp::done;
  std::optional<miniapp::Startup> startup = miniapp::start_up(options->shared.common);
  if (!startup) return miniapp::done;
  const miniapp::Device& device = startup->device;
  check_files(options->shared, options->model);
  Problem problem;
  miniapp::together([&] { problem = settle_grid(*options); });
  // The free surface mirrors a halo's depth of points below the top one.
  const int thinnest = problem.footprint().depth + (problem.has_free_surface ? 1 : 0);
  const stencil::Domain domain = stencil::decompose(problem.padded(), thinnest,
                                                    miniapp::world::rank(), miniapp::world::size());
  const stencil::HaloPlan halo = plan_halo(domain, problem.footprint(), options->shared.halo);
  const Medium medium(problem, domain, options->model);
  problem.model_checksum = medium.checksum();
  settle_time_axis(problem, medium.max_velocity(), options->dt, options->end_time, options->steps);
  const Job job{problem, medium, domain, halo};
  miniapp::together([&] { require_memory_for(job, *options, device); });

  miniapp::Values parameters = identity_of(problem);
  parameters.insert({{"steps", problem.steps}, {"nt", problem.samples()}});
  if (options->autotune != Autotune::off)
    parameters["autotune"] = static_cast<std::uint64_t>(options->autotune);
  stencil::Report report(options->shared, device, domain, work_of(problem), parameters);
  print_problem(problem);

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
