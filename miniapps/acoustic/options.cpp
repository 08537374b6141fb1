#include "miniapps/acoustic/options.hpp"

#include <fmt/format.h>

#include "miniapps/acoustic/medium.hpp"
#include "miniapps/acoustic/physics.hpp"
#include "miniapps/common/errors.hpp"

namespace acoustic {
namespace {

using miniapp::BadInput;

constexpr const char* examples =
    "  acoustic -d 100 100 100 --tn 500 -P runtime-report\n"
    "  acoustic -d 432 432 432 -so 8 --steps 200 --start noise --repeat 5\n"
    "  acoustic --model earth.h5 --fs --output shot.h5 --snapshots 50\n"
    "  mpirun -n 4 acoustic --halo basic --checkpoint state.h5 --checkpoint-every 100\n";

struct Given {
  std::optional<std::uint64_t> order;
  std::optional<std::uint64_t> absorbing;
  std::optional<std::uint64_t> dimensions;
  bool is_constant = false;
};

void add_devito_options(miniapp::CommandLine& line, Options& options, Given& given) {
  Problem& problem = options.problem;
  line.add_shape("-d,--shape", options.shape, 1, stencil::max_side,
                 "Physical points; z is depth (default 51 51 51)");
  line.add_count("--space_order", given.order, 2, std::uint64_t{2} * max_radius,
                 "Even (default 4)");
  line.add_count("--nbl", given.absorbing, 0, stencil::max_side / 2,
                 "Absorbing points on each side (default 40)");
  line.add_real("--tn", options.end_time, -1e12, 1e12, "End time in ms (default, or 0: 1250)");
  line.add_flag("--constant", given.is_constant, "1.5 km/s everywhere, not three layers");
  line.add_flag("--fs", problem.has_free_surface, "A free surface at the top");
  line.add_choice("-k,--kernel", problem.scheme, scheme_names, "Order in time");
  line.add_choice("--dtype", problem.precision, precision_names, "Precision");
  line.add_choice("--interp", problem.interpolation, interpolation_names,
                  "How the source is spread over nodes");
  line.add_choice("-a,--autotune", options.autotune, {"off", "basic", "aggressive", "max"},
                  "Search block sizes before the run");
  line.add_count("--ndim", given.dimensions, 3, 3, "Only 3");
  line.refuse("-f,--full", "Sonde has the forward problem only");
  line.refuse("--checkpointing", "that is for Devito's gradients; see --checkpoint and --restart");
  line.refuse("--opt", "that is for Devito's compiler; see --variant");
  for (const char* name : {"tn", "dtype", "interp", "opt"}) {
    line.add_alias(fmt::format("-{}", name), fmt::format("--{}", name));
  }
  line.add_alias("-so", "--space_order");
  line.add_alias("-nd", "--ndim");
}

}  // namespace

std::optional<Options> parse_options(int argc, char** argv) {
  Options options;
  Given given;
  miniapp::CommandLine line("acoustic", "Acoustic waves from one shot, as in Devito's example.",
                            examples);
  add_devito_options(line, options, given);
  line.add_real("--spacing", options.spacing, min_spacing, max_spacing,
                "Between points, in m (default: the model file's, or 15)");
  line.add_real("--dt", options.dt, 1e-12, 1e12, "Time step in ms (default: nearly the largest)");
  line.add_count("--steps", options.steps, 1, stencil::max_steps, "Time steps, in place of --tn");
  line.add_choice("--start", options.problem.start, start_names,
                  "noise fills the field, for timing on values that are not zero");
  line.add_file("--model", options.model, "HDF5 with /velocity(nx, ny, nz) in km/s");
  if (!stencil::parse(line, argc, argv, options.shared)) return std::nullopt;

  Problem& problem = options.problem;
  problem.order = static_cast<int>(given.order.value_or(problem.order));
  problem.absorbing = static_cast<int>(given.absorbing.value_or(problem.absorbing));
  if (given.is_constant) problem.model = Model::constant;
  if (!options.model.empty()) problem.model = Model::file;
  if (problem.order % 2 != 0) {
    throw BadInput(
        fmt::format("-so/--space_order: expected an even number, not {}", problem.order));
  }
  if (options.shape && (*options.shape)[2] < min_depth) {
    throw BadInput(fmt::format("-d/--shape: nz must be at least {}, for the receivers", min_depth));
  }
  if (options.steps && options.end_time) throw BadInput("give --steps or --tn, not both");
  if (given.is_constant && !options.model.empty())
    throw BadInput("give --constant or --model, not both");
  return options;
}

Problem settle_grid(const Options& options) {
  Problem problem = options.problem;
  ModelHeader header{options.shape.value_or(problem.shape), std::nullopt};
  if (problem.model == Model::file) header = read_model_header(options.model);
  if (options.shape && *options.shape != header.shape) {
    throw BadInput(fmt::format("/velocity in '{}' has the shape ({}), but -d asks for ({})",
                               options.model, fmt::join(header.shape, ", "),
                               fmt::join(*options.shape, ", ")));
  }
  problem.shape = header.shape;
  problem.spacing = options.spacing.value_or(header.spacing.value_or(problem.spacing));
  if (std::ranges::max(problem.padded()) > stencil::max_side) {
    throw BadInput(fmt::format("-d and --nbl: the padded grid is {}, and no side may be above {}",
                               fmt::join(problem.padded(), " x "), stencil::max_side));
  }
  return problem;
}

}  // namespace acoustic
