#include "miniapps/rsbench/options.hpp"

#include <fmt/core.h>

#include <climits>

#include "miniapps/common/errors.hpp"

namespace rsbench {
namespace {

using miniapp::BadInput;

enum class Size { small, large };

constexpr Workload default_history{Mode::history, 34, 300'000};

constexpr const char* examples =
    "  rsbench -s small -m event -k 7                       the tuned variant\n"
    "  rsbench -s small -m event -k 1 -P cuda-activity-report,show_kernels\n"
    "  rsbench -m event -k 7 -P 500 -P runtime-report -l 100000 --verify\n"
    "  mpirun -n 4 rsbench -m event -k 7 --split\n";

constexpr const char* variants =
    "Variants (-m event -k N):\n"
    "  0       one kernel samples and looks up\n"
    "  1       sorted by material, then energy\n"
    "  7       tuned: sorted neighbours share each window's poles\n"
    "History mode has 0, and on cuda 7.\n";

struct Given {
  Size size = Size::large;
  std::optional<std::uint64_t> nuclides;
  std::optional<std::uint64_t> poles;
  std::optional<std::uint64_t> windows;
  bool is_cold = false;
};

void settle_problem(const Given& given, Options& options) {
  Problem& problem = options.problem;
  problem.has_doppler = !given.is_cold;
  problem.poles = static_cast<int>(given.poles.value_or(problem.poles));
  problem.windows = static_cast<int>(given.windows.value_or(problem.windows));
  problem.nuclides = static_cast<int>(given.nuclides.value_or(problem.nuclides));
  if (given.size == Size::small) {
    if (given.nuclides)
      options.shared.remarks.emplace_back("-s small has 68 nuclides, whatever -n says");
    problem.nuclides = small_nuclides;
  }
  if (problem.nuclides != small_nuclides && problem.nuclides < large_nuclides) {
    throw BadInput(fmt::format("-n/--nuclides: the materials need {}, or at least {}, not {}",
                               small_nuclides, large_nuclides, problem.nuclides));
  }
  if (std::max(problem.poles, problem.windows) > INT_MAX / problem.nuclides) {
    throw BadInput(fmt::format("-P and -W, each times the {} nuclides, must be at most {}",
                               problem.nuclides, INT_MAX));
  }
}

}  // namespace

std::optional<Options> parse_options(int argc, char** argv) {
  Given given;
  miniapp::CommandLine line(
      "rsbench", "Multipole cross-section lookups of Monte Carlo neutron transport.", examples);
  line.add_choice("-s,--size", given.size, {"small", "large"}, "68 nuclides or 355");
  line.add_count("-n,--nuclides", given.nuclides, 1, INT_MAX, "68, or at least 355 (default 355)");
  line.add_count("--poles", given.poles, 1, INT_MAX,
                 "Or -P with a number. Mean poles per nuclide (default 1000)");
  line.send_numbers("-P", "--poles");
  line.add_count("-W,--windows", given.windows, 1, INT_MAX,
                 "Mean windows per nuclide (default 100)");
  line.add_flag("-d,--no-doppler", given.is_cold, "Turn Doppler broadening off");
  OptionReader reader(line, default_history, "Variant: 0 (default), 1 (sorted) or 7 (tuned)");
  const auto shared = reader.parse(argc, argv, variants);
  if (!shared) return std::nullopt;

  Options options{*shared, {}};
  settle_problem(given, options);
  if (shared->variant > 1 && shared->variant != tuned_variant) {
    throw BadInput(fmt::format("-k/--variant: expected 0, 1 or 7, not {}", shared->variant));
  }
  if (shared->work.mode == Mode::event && !reader.has_lookups() &&
      line.precedes("-p", "-m", "event")) {
    options.shared.work.lookups = default_history.lookups;
    options.shared.remarks.emplace_back(
        "as in RSBench, -p before -m event leaves 34 lookups in all");
  }
  return options;
}

}  // namespace rsbench
