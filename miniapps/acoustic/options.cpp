#include "miniapps/acoustic/options.hpp"

#include <fmt/format.h>

#include "miniapps/acoustic/input/model_file.hpp"
#include "miniapps/acoustic/physics.hpp"
#include "miniapps/acoustic/segy/record.hpp"
#include "miniapps/common/errors.hpp"

namespace acoustic {
namespace {

using miniapp::BadInput;

constexpr const char* examples =
    "  acoustic -d 100 100 100 --tn 500 -P runtime-report\n"
    "  acoustic -d 432 432 432 -so 8 --steps 200 --start noise --repeat 5\n"
    "  acoustic --model earth.h5 --fs --output shot.h5 --snapshots 50\n"
    "  acoustic --model marmousi.segy --shots shots.csv --receivers cable.csv --output out.segy\n"
    "  mpirun -n 4 acoustic --halo basic --checkpoint state.h5 --checkpoint-every 100\n";

constexpr const char* variants =
    "Variants (--variant):\n"
    "  plain      a loop over the points, on every backend\n"
    "  tuned      keeps neighbours in registers and caches, on every backend\n"
    "  two-step   two time steps in each pass over the memory, on cuda and openmp\n"
    "  best       the default: two-step where that is faster, and else tuned\n";

struct Given {
  std::optional<std::uint64_t> order;
  std::optional<std::uint64_t> absorbing;
  std::optional<double> frequency;
  bool is_constant = false;
};

void add_devito_options(miniapp::CommandLine& line, Options& options, Given& given) {
  Problem& problem = options.problem;
  line.add_numbers("-d,--shape", options.shape, 2, {1, stencil::max_side}, "NX [NY] NZ",
                   "Physical points; z is depth (default 51 51 51)");
  line.add_count("--space_order", given.order, 2, std::uint64_t{2} * max_radius,
                 "Even (default 4)");
  line.add_count("--nbl", given.absorbing, 0, stencil::max_side / 2,
                 "Absorbing points on each side (default 40)");
  line.add_real("--tn", options.time.end_time, -1e12, 1e12,
                "End time in ms (default, or 0: 1250; in 2-D 750)");
  line.add_flag("--constant", given.is_constant, "1.5 km/s everywhere, not three layers");
  line.add_flag("--fs", problem.has_free_surface, "A free surface at the top");
  line.add_choice("-k,--kernel", problem.scheme, scheme_names, "Order in time");
  line.add_choice("--dtype", problem.precision, precision_names, "Precision");
  line.add_choice("--interp", problem.interpolation, interpolation_names,
                  "How sources and receivers are spread over nodes");
  line.add_choice("-a,--autotune", options.autotune, {"off", "basic", "aggressive", "max"},
                  "Search block sizes before the run");
  line.add_count("--ndim", options.dimensions, 2, 3, "2 or 3 (default: as -d or the model has)");
  line.refuse("-f,--full", "Sonde has the forward problem only");
  line.refuse("--checkpointing", "that is for Devito's gradients; see --checkpoint and --restart");
  line.refuse("--opt", "that is for Devito's compiler; see --variant");
  for (const char* name : {"tn", "dtype", "interp", "opt"}) {
    line.add_alias(fmt::format("-{}", name), fmt::format("--{}", name));
  }
  line.add_alias("-so", "--space_order");
  line.add_alias("-nd", "--ndim");
}

void add_survey_options(miniapp::CommandLine& line, Options& options, Given& given) {
  constexpr std::pair places{-1e12, 1e12};
  line.add_file("--model", options.model,
                "Velocities: SEG-Y, or HDF5 with /velocity or as FILE:DATASET");
  line.add_numbers("--spacing", options.spacing, 1, {min_spacing, max_spacing}, "H | DX [DY] DZ",
                   "Between points, in m (default: the model file's, or 15)");
  line.add_numbers("--origin", options.origin, 2, places, "X [Y] Z",
                   "The place of the first point, in m (default: the model file's, or 0)");
  line.add_numbers("--source", options.source, 2, places, "X [Y] Z",
                   "In m (default: the model file's, or in the middle and one point down)");
  line.add_file("--shots", options.shots, "CSV with the place of the source in each shot");
  line.add_file("--receivers", options.receivers,
                "CSV with their places (default: under each point, two points down)");
  line.add_real("--frequency", given.frequency, 0.1, 1e9,
                "Of the Ricker wavelet, in Hz (default 10)");
  line.add_file("--wavelet", options.wavelet, "CSV with times in ms and amplitudes");
}

/// FILE:DATASET, unless there is a file of that very name.
void split_model(Options& options) {
  const std::size_t colon = options.model.rfind(':');
  std::error_code unknown;
  options.dataset = "/velocity";
  if (colon == std::string::npos || std::filesystem::exists(options.model, unknown)) return;
  options.dataset =
      ("/" / std::filesystem::path(options.model.substr(colon + 1))).lexically_normal();
  options.model.resize(colon);
  if (options.model.empty() || options.dataset.ends_with('/') || segy::is_named(options.model))
    throw BadInput("--model: expected FILE, or FILE:DATASET for an HDF5 file");
}

void refuse_clashes(const Options& options, const Given& given) {
  const auto not_both = [](bool first, bool second, const char* which) {
    if (first && second) throw BadInput(fmt::format("give {}, not both", which));
  };
  const stencil::Options& shared = options.shared;
  const bool has_shots = !options.shots.empty();
  not_both(options.time.steps.has_value(), options.time.end_time.has_value(), "--steps or --tn");
  not_both(given.is_constant, !options.model.empty(), "--constant or --model");
  not_both(given.frequency.has_value(), !options.wavelet.empty(), "--frequency or --wavelet");
  not_both(!options.source.empty(), has_shots, "--source or --shots");
  not_both(has_shots, shared.snapshot_every.has_value(), "--shots or --snapshots");
  not_both(has_shots, !shared.checkpoint.empty(), "--shots or --checkpoint");
  not_both(has_shots, !shared.restart.empty(), "--shots or --restart");
  if (shared.snapshot_every && segy::is_named(shared.output))
    throw BadInput("--snapshots needs an --output in HDF5, not SEG-Y");
}

}  // namespace

std::optional<Options> parse_options(int argc, char** argv) {
  Options options;
  Given given;
  miniapp::CommandLine line(
      "acoustic", "Seismic shots in an acoustic medium, as in Devito's example.", examples);
  add_devito_options(line, options, given);
  add_survey_options(line, options, given);
  line.add_real("--dt", options.time.dt, 1e-12, 1e12,
                "Time step in ms (default: nearly the largest)");
  line.add_count("--steps", options.time.steps, 1, stencil::max_steps,
                 "Time steps, in place of --tn");
  line.add_choice("--start", options.problem.start, start_names,
                  "noise fills the field, for timing on values that are not zero");
  if (!stencil::parse(line, argc, argv, options.shared, variants)) return std::nullopt;

  Problem& problem = options.problem;
  problem.order = static_cast<int>(given.order.value_or(problem.order));
  problem.absorbing = static_cast<int>(given.absorbing.value_or(problem.absorbing));
  if (given.is_constant) problem.model = Model::constant;
  if (!options.model.empty()) problem.model = Model::file;
  if (problem.order % 2 != 0) {
    throw BadInput(
        fmt::format("-so/--space_order: expected an even number, not {}", problem.order));
  }
  if (!options.shape.empty() && options.shape.back() < min_depth) {
    throw BadInput(fmt::format("-d/--shape: nz must be at least {}, for the receivers", min_depth));
  }
  refuse_clashes(options, given);
  split_model(options);
  problem.survey.wavelet.frequency = given.frequency.value_or(Wavelet().frequency);
  options.time.needs_whole_microseconds = segy::is_named(options.shared.output);
  return options;
}

void check_files(const Options& options) {
  const bool reads_segy = segy::is_named(options.model);
  const bool writes_segy = segy::is_named(options.shared.output);
  if (reads_segy || writes_segy) segy::require_library(reads_segy ? "--model" : "--output");
  stencil::check_files(options.shared,
                       {{"--model", options.model, false, "", !reads_segy},
                        {"--receivers", options.receivers, false, "", false},
                        {"--shots", options.shots, false, "", false},
                        {"--wavelet", options.wavelet, false, "", false}},
                       !writes_segy);
}

}  // namespace acoustic
