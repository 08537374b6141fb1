#include "miniapps/heat/app.hpp"

#include <fmt/format.h>

#include "miniapps/common/console.hpp"
#include "miniapps/common/startup.hpp"
#include "miniapps/heat/diffusion.hpp"

namespace heat {
namespace {

using stencil::Variant;

constexpr const char* examples =
    "  heat -d 256 256 256 --variant plain -P runtime-report\n"
    "  heat -d 512 512 512 --backend kokkos --repeat 5\n"
    "  heat -d 512 512 512 --variant two-step\n"
    "  mpirun -n 4 heat --halo basic --output heat.h5 --snapshots 50\n";

constexpr const char* variants =
    "Variants (--variant):\n"
    "  plain      a loop over the points, on every backend\n"
    "  tuned      keeps neighbours in registers and caches, on cuda and openmp; the default there\n"
    "  two-step   two time steps in each pass over the memory, on cuda and openmp\n";

Variant settled(Variant asked, const miniapp::Device& device) {
  const bool has_only_plain = device.backend == "kokkos";
  if (asked == Variant::best) return has_only_plain ? Variant::plain : Variant::tuned;
  if (!has_only_plain || asked == Variant::plain) return asked;
  throw miniapp::BadInput("--variant: the kokkos backend has only plain; cuda and openmp have " +
                          name_of(asked));
}

bool parse(int argc, char** argv, Problem& problem, stencil::Options& options) {
  std::vector<int> grid(problem.grid.begin(), problem.grid.end());
  std::optional<std::uint64_t> steps;
  std::optional<std::uint64_t> residual_every;
  std::optional<double> dt;
  miniapp::CommandLine line(
      "heat",
      "Heat diffusion with a 7-point stencil. Every run is checked against the exact answer.",
      examples);
  line.add_numbers("-d,--shape", grid, 3, {1, stencil::max_side}, "NX NY NZ",
                   "Points (default 128 128 128)");
  line.add_count("--steps", steps, 1, stencil::max_steps, "Time steps (default 200)");
  line.add_real("--dt", dt, 1e-9, 1e9, "Time step, at most 1/6 (default 0.125)");
  line.add_count("--residual-every", residual_every, 1, stencil::max_steps,
                 "Steps between reductions of the residual (default 100)");
  if (!stencil::parse(line, argc, argv, options, variants)) return false;
  problem = {{grid[0], grid[1], grid[2]},
             dt.value_or(problem.dt),
             steps.value_or(problem.steps),
             residual_every.value_or(problem.residual_every)};
  if (problem.dt > max_dt) {
    throw miniapp::BadInput(
        fmt::format("--dt: {} is above the stability bound of 1/6 = {}", problem.dt, max_dt));
  }
  if (!options.output.empty() && !options.snapshot_every) options.snapshot_every = problem.steps;
  return true;
}

stencil::Outcome run(const Problem& problem, const stencil::Options& options,
                     const stencil::Domain& domain, const stencil::HaloPlan& halo,
                     const Setup& setup, MakeBackend make_backend) {
  SONDE_SCOPE("main");
  std::unique_ptr<Backend> backend;
  miniapp::together([&] {
    SONDE_SCOPE("allocate");
    backend = make_backend(setup);
  });
  Diffusion diffusion(problem, domain, halo, *backend, options.variant == Variant::two_step);
  std::optional<stencil::Output> output;
  if (!options.output.empty()) {
    output.emplace(options.output, diffusion, problem.steps, diffusion.snapshot_kind());
  }
  stencil::Outcome outcome;
  outcome.timed =
      run_time_loop(diffusion, problem.steps, options, output ? &*output : nullptr, [&] {
        if (output) output->publish();
      });
  diffusion.judge(outcome);
  return outcome;
}

}  // namespace

std::unique_ptr<Backend> make_chosen_backend(const Setup& setup) {
  return miniapp::for_backend(
      setup.plan.device, [&] { return make_cuda_backend(setup); },
      [&] { return make_kokkos_backend(setup); }, [&] { return make_openmp_backend(setup); });
}

miniapp::ExitStatus run_app(int argc, char** argv, MakeBackend make_backend) {
  Problem problem;
  stencil::Options options;
  if (!parse(argc, argv, problem, options)) return miniapp::done;
  std::optional<miniapp::Startup> startup = miniapp::start_up(options.common);
  if (!startup) return miniapp::done;
  const miniapp::Device& device = startup->device;
  options.variant = settled(options.variant, device);

  const stencil::Footprint footprint =
      options.variant == Variant::two_step ? stencil::Footprint{2, true} : stencil::Footprint{};
  const stencil::Domain domain = stencil::decompose(problem.grid, footprint.depth,
                                                    miniapp::world::rank(), miniapp::world::size());
  const stencil::HaloPlan halo = plan_halo(domain, footprint, options.halo);
  const Setup setup{stencil::plan_fields(device, sizeof(double), domain.owned.sides(), footprint,
                                         halo.buffer_size),
                    problem.dt, options.variant != Variant::plain, options.simd,
                    Box{{}, problem.grid}.seen_from(domain.owned.low)};
  require_launch(options, device, domain);
  check_files(options);
  miniapp::together([&] {
    require_memory(setup.plan.memory(), device, "Try a smaller -d, or more nodes or GPUs.");
  });

  miniapp::Values parameters = identity_of(problem);
  parameters.insert({{"steps", problem.steps}, {"residual_every", problem.residual_every}});
  stencil::Report report(options, device, domain, point_work, parameters);
  miniapp::print_field("Grid",
                       fmt::format("{} points, {} steps of {}", fmt::join(problem.grid, " x "),
                                   miniapp::with_commas(problem.steps), problem.dt));
  std::fflush(stdout);

  startup->profiler.start();
  const stencil::Outcome outcome = run(problem, options, domain, halo, setup, make_backend);
  startup->profiler.stop();
  return report.finish(outcome, "Error", startup->json);
}

}  // namespace heat
