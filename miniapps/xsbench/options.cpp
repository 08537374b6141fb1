#include "miniapps/xsbench/options.hpp"

#include <fmt/core.h>

#include <array>

#include "miniapps/common/errors.hpp"

namespace xsbench {
namespace {

using Count = std::optional<std::uint64_t>;

enum class Size { small, large, xl, xxl };

const std::vector<std::string> mode_names{"history", "event"};
const std::vector<std::string> grid_names{"unionized", "nuclide", "hash"};

// These keep point and bin numbers in 32 bits, and every product of sizes and scores in 64.
constexpr std::uint64_t max_points = 500'000'000;
constexpr std::uint64_t max_lookups = 1'000'000'000'000'000'000;

/// The tuned variant's hash grid has this many bins for each point of a nuclide.
constexpr int tuned_bins_per_point = 2;

constexpr const char* examples =
    "  XSBench -s small -m event -k 7                       the tuned variant\n"
    "  XSBench -s small -m event -k 4 -P runtime-report     where the time goes\n"
    "  XSBench -s small -m event -k 4 -P cuda-activity-report,show_kernels\n"
    "  XSBench -m event -k 7 -l 1234567 --verify --repeat 5 --json result.json\n";

struct Given {
  Size size = Size::large;
  Count points;
  Count bins;
  Count particles;
  Count lookups;
  Count variant;
  Count batch;
};

void settle_problem(const Given& given, Options& options) {
  constexpr std::array<std::uint64_t, 4> points_of_size{default_points, default_points, 238847,
                                                        501578};
  Problem& problem = options.problem;
  problem.nuclides = given.size == Size::small ? small_nuclides : large_nuclides;
  problem.points = static_cast<int>(
      given.points.value_or(points_of_size.at(static_cast<std::size_t>(given.size))));
  problem.particles = given.particles.value_or(problem.particles);
  problem.lookups = given.lookups.value_or(problem.mode == Mode::event ? 17'000'000 : 34);
  if (problem.mode == Mode::event && given.particles) {
    options.remarks.emplace_back("-p is for history mode; in event mode -l gives the lookups");
  }
  if (problem.mode == Mode::history && problem.lookups > max_lookups / problem.particles) {
    throw miniapp::BadInput(fmt::format("-p times -l must be at most {}", max_lookups));
  }
}

void settle_method(const Given& given, Options& options) {
  Method& method = options.method;
  method.variant = static_cast<int>(given.variant.value_or(0));
  method.bins = static_cast<int>(given.bins.value_or(method.bins));
  method.batch = std::min(given.batch.value_or(method.batch), options.problem.items());
  if (options.problem.mode == Mode::history && method.variant != 0) {
    options.remarks.emplace_back("-k is for event mode (-m event); history mode has one variant");
    method.variant = 0;
  }
  if (method.variant == tuned_variant) {
    method.grid = Grid::hash;
    if (!given.bins) method.bins = tuned_bins_per_point * options.problem.points;
  }
}

}  // namespace

std::optional<Options> parse_options(int argc, char** argv) {
  Options options;
  Given given;
  miniapp::CommandLine line(
      "XSBench", "Macroscopic cross-section lookups of Monte Carlo neutron transport.", examples);
  line.add_choice("-m,--mode", options.problem.mode, mode_names,
                  "Follow particles, or look up events");
  line.add_choice("-s,--size", given.size, {"small", "large", "XL", "XXL"},
                  "68 nuclides or 355; XL and XXL have more points");
  line.add_count("-g,--points", given.points, 2, max_points, "Points per nuclide (default 11303)");
  line.add_choice("-G,--grid", options.method.grid, grid_names,
                  "Search index; -k 7 always uses hash");
  line.add_count("-h,--bins", given.bins, 1, 2 * max_points,
                 "Bins of the hash grid (default 10000)");
  line.add_count("-p,--particles", given.particles, 1, max_lookups,
                 "Particles in history mode (default 500000)");
  line.add_count("-l,--lookups", given.lookups, 1, max_lookups,
                 "Lookups per particle (34), or in event mode in all (17000000)");
  line.add_count("-k,--variant", given.variant, 0, tuned_variant,
                 "Event variant (default 0); 7 is the tuned one");
  line.add_count("--batch", given.batch, 1, options.method.batch,
                 "Lookups or particles in memory at one time");
  miniapp::add_simd_option(line, options.method.simd);
  line.refuse("-b", "Sonde does not store the data set; it is generated in each run");
  const auto common = line.parse(argc, argv);
  if (!common) return std::nullopt;
  options.common = *common;
  settle_problem(given, options);
  settle_method(given, options);
  return options;
}

std::string list_variants() {
  return "Variants (-m event -k N), on every backend:\n"
         "  0       one kernel samples and looks up\n"
         "  1       sampling split off (on openmp: the same as 6)\n"
         "  2       a pass over all samples for each material\n"
         "  3       a pass for fuel and one for the rest\n"
         "  4       sorted by material\n"
         "  5       partitioned into fuel and the rest\n"
         "  6       sorted by material, then energy\n"
         "  7       tuned: sorted neighbours share each nuclide's interval\n";
}

std::map<std::string, miniapp::Value> parameters_of(const Options& options) {
  const auto& [common, problem, method, remarks] = options;
  std::map<std::string, miniapp::Value> parameters{
      {"mode", mode_names.at(static_cast<std::size_t>(problem.mode))},
      {"grid", grid_names.at(static_cast<std::size_t>(method.grid))},
      {"nuclides", static_cast<std::uint64_t>(problem.nuclides)},
      {"points", static_cast<std::uint64_t>(problem.points)},
      {"lookups", problem.total_lookups()}};
  if (problem.mode == Mode::history) parameters["particles"] = problem.particles;
  if (method.grid == Grid::hash) parameters["bins"] = static_cast<std::uint64_t>(method.bins);
  return parameters;
}

}  // namespace xsbench
