#include "miniapps/xsbench/app.hpp"

#include <fmt/core.h>
#include <omp.h>

#include "miniapps/common/console.hpp"
#include "miniapps/common/profiling.hpp"
#include "miniapps/xsbench/driver.hpp"
#include "miniapps/xsbench/openmp/sweep.hpp"
#include "miniapps/xsbench/options.hpp"

namespace xsbench {
namespace {

using miniapp::print_field;
using miniapp::Verdict;
using miniapp::with_commas;

constexpr std::array<std::string_view, 2> backends{"cuda", "openmp"};

void print_inputs(const Options& options, const miniapp::Result& result) {
  const auto text = [&](const char* name) {
    return std::get<std::string>(result.parameters.at(name));
  };
  for (const std::string& remark : options.remarks) fmt::print("Note: {}.\n", remark);
  print_field("Backend", fmt::format("{} on {}", result.device.backend, result.device.name));
  print_field("Threads", std::to_string(omp_get_max_threads()));
  print_field(
      "Mode",
      text("mode") + (options.problem.mode == Mode::event ? ", variant " + result.variant : ""));
  if (result.parameters.contains("simd")) print_field("Vectors", text("simd"));
  print_field("Data",
              fmt::format("{} nuclides of {} points, {} grid, {} bytes", options.problem.nuclides,
                          with_commas(options.problem.points), text("grid"),
                          with_commas(dataset_bytes(options.problem, options.method))));
  std::fflush(stdout);
}

/// Job scripts read the lines Runtime, Lookups, Lookups/s and Verification checksum.
void print_outcome(const Outcome& outcome, std::uint64_t lookups, double rate) {
  constexpr std::array labels{"Valid", "INVALID", "unverified"};
  const auto [median, min, max, runs] = outcome.timing;
  print_field("Runtime", fmt::format("{:.3f} seconds", median));
  if (runs > 1) {
    print_field("Runs", fmt::format("{}: median {:.6f}, min {:.6f}, max {:.6f} seconds", runs,
                                    median, min, max));
  }
  print_field("Lookups", with_commas(lookups));
  print_field("Lookups/s",
              with_commas(static_cast<std::uint64_t>(rate)) +
                  (outcome.verdict == Verdict::failed ? " (INVALID: the result is wrong)" : ""));
  fmt::print("Verification checksum: {} ({})\n", outcome.checksum,
             labels.at(static_cast<std::size_t>(outcome.verdict)));
  if (!outcome.explanation.empty()) fmt::print("{}.\n", outcome.explanation);
}

miniapp::Result describe(const Options& options, const miniapp::Device& device) {
  miniapp::Result result;
  result.app = "XSBench";
  result.device = device;
  result.variant = std::to_string(options.method.variant);
  result.parameters = parameters_of(options);
  if (device.gpu < 0 && options.method.variant == tuned_variant) {
    result.parameters["simd"] = std::string(choose_sweep(options.method.simd).name);
  }
  result.rate_unit = "lookups/s";
  return result;
}

}  // namespace

std::unique_ptr<Backend> make_chosen_backend(const Setup& setup, const Dataset& data) {
#if SONDE_WITH_CUDA
  if (setup.device.backend == "cuda") return make_cuda_backend(setup, data);
#endif
  return make_openmp_backend(setup, data);
}

miniapp::ExitStatus run_app(int argc, char** argv, MakeBackend make_backend) {
  const std::optional<Options> options = parse_options(argc, argv);
  if (!options) return miniapp::done;
  const miniapp::CommonOptions& common = options->common;
  if (common.list) {
    fmt::print("{}{}", miniapp::list_backends(common, backends), list_variants());
    return miniapp::done;
  }
  const miniapp::JsonOutput json(common.json);
  std::optional<sonde::ConfigManager> profiler = miniapp::configure_profiler(common);
  if (!profiler) return miniapp::done;

  const Setup setup{options->problem, options->method, miniapp::choose_device(common, backends)};
  require_memory_for(setup, common);
  miniapp::Result result = describe(*options, setup.device);
  miniapp::publish_metadata(result);
  print_inputs(*options, result);

  profiler->start();
  const Outcome outcome = run(setup, common, make_backend);
  profiler->stop();

  result.timing = outcome.timing;
  result.rate = static_cast<double>(setup.problem.total_lookups()) / outcome.timing.median;
  result.verdict = outcome.verdict;
  result.verification_value = outcome.checksum;
  print_outcome(outcome, setup.problem.total_lookups(), result.rate);
  json.write(result);
  return outcome.verdict == Verdict::failed ? miniapp::verification_failed : miniapp::done;
}

}  // namespace xsbench
