#include "miniapps/xsbench/options.hpp"

#include <array>

#include "miniapps/common/errors.hpp"

namespace xsbench {
namespace {

enum class Size { small, large, xl, xxl };

/// Keeps point and bin numbers in 32 bits.
constexpr std::uint64_t max_points = 500'000'000;

/// The tuned variant's hash grid has this many bins for each point of a nuclide.
constexpr int tuned_bins_per_point = 2;

constexpr const char* examples =
    "  XSBench -s small -m event -k 7                       the tuned variant\n"
    "  XSBench -s small -m event -k 4 -P runtime-report     where the time goes\n"
    "  XSBench -s small -m event -k 4 -P cuda-activity-report,show_kernels\n"
    "  XSBench -m event -k 7 -l 1234567 --verify --repeat 5 --json result.json\n"
    "  mpirun -n 4 XSBench -m event -k 7 --split\n";

constexpr const char* variants =
    "Variants (-m event -k N):\n"
    "  0       one kernel samples and looks up\n"
    "  1       sampling split off (on openmp: the same as 6)\n"
    "  2       a pass over all samples for each material\n"
    "  3       a pass for fuel and one for the rest\n"
    "  4       sorted by material\n"
    "  5       partitioned into fuel and the rest\n"
    "  6       sorted by material, then energy\n"
    "  7       tuned: sorted neighbours share each nuclide's interval\n"
    "History mode has 0, and on cuda 7.\n";

struct Given {
  Size size = Size::large;
  std::optional<std::uint64_t> points;
  std::optional<std::uint64_t> bins;
};

void settle_problem(const Given& given, Problem& problem) {
  constexpr std::array points_of_size{default_points, default_points, xl_points, xxl_points};
  problem.nuclides = given.size == Size::small ? small_nuclides : large_nuclides;
  problem.points = static_cast<int>(
      given.points.value_or(points_of_size.at(static_cast<std::size_t>(given.size))));
  problem.bins = static_cast<int>(given.bins.value_or(problem.bins));
}

}  // namespace

std::optional<Options> parse_options(int argc, char** argv) {
  Options options;
  Given given;
  miniapp::CommandLine line(
      "XSBench", "Macroscopic cross-section lookups of Monte Carlo neutron transport.", examples);
  line.add_choice("-s,--size", given.size, {"small", "large", "XL", "XXL"},
                  "68 nuclides or 355; XL and XXL have more points");
  line.add_count("-g,--points", given.points, 2, max_points, "Points per nuclide (default 11303)");
  line.add_choice("-G,--grid", options.problem.grid, grid_names,
                  "Search index; -k 7 always uses hash");
  line.add_count("-h,--bins", given.bins, 1, 2 * max_points,
                 "Bins of the hash grid (default 10000)");
  OptionReader reader(line, {Mode::history, 34, 500'000},
                      "Variant (default 0); 7 is the tuned one");
  line.add_choice("-b,--binary", options.binary, {"none", "read", "write"},
                  "Take the data set from a file, or store it");
  line.add_file("--data", options.data_file, "The HDF5 file of -b (default XS_data.h5)");
  const auto shared = reader.parse(argc, argv, variants);
  if (!shared) return std::nullopt;
  options.shared = *shared;
  settle_problem(given, options.problem);
  options.has_bins = given.bins.has_value();
  if (options.data_file.empty()) {
    options.data_file = "XS_data.h5";
  } else if (options.binary == Binary::none) {
    throw miniapp::BadInput("--data needs -b read or -b write");
  }
  return options;
}

void settle_for(const miniapp::Device& device, Options& options) {
  settle_variant(options.shared, device);
  if (options.shared.variant != tuned_variant) return;
  options.problem.grid = Grid::hash;
  if (!options.has_bins) options.problem.bins = tuned_bins_per_point * options.problem.points;
}

}  // namespace xsbench
