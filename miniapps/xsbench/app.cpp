#include "miniapps/xsbench/app.hpp"

#include <fmt/core.h>

#include "miniapps/common/console.hpp"
#include "miniapps/common/startup.hpp"
#include "miniapps/xsbench/driver.hpp"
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
  miniapp::print_device(result.device);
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
  miniapp::print_runtime(outcome.timing);
  print_field("Lookups", with_commas(lookups));
  print_field("Lookups/s",
              with_commas(static_cast<std::uint64_t>(rate)) +
                  (outcome.verdict == Verdict::failed ? " (INVALID: the result is wrong)" : ""));
  fmt::print("Verification checksum: {} ({})\n", outcome.checksum, label_of(outcome.verdict));
  if (!outcome.explanation.empty()) fmt::print("{}.\n", outcome.explanation);
}

miniapp::Result describe(const Options& options, const miniapp::Device& device) {
  miniapp::Result result;
  result.app = "XSBench";
  result.device = device;
  result.variant = std::to_string(options.method.variant);
  result.parameters = parameters_of(options);
  if (device.gpu < 0 && options.method.variant == tuned_variant) {
    result.parameters["simd"] = name_of(settle_simd(options.method.simd));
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
  std::optional<miniapp::Startup> startup = miniapp::start_up(common, backends);
  if (!startup) return miniapp::done;

  const Setup setup{options->problem, options->method, startup->device};
  require_memory_for(setup, common);
  miniapp::Result result = describe(*options, setup.device);
  miniapp::publish_metadata(result);
  print_inputs(*options, result);

  startup->profiler.start();
  const Outcome outcome = run(setup, common, make_backend);
  startup->profiler.stop();

  result.timing = outcome.timing;
  result.rate = static_cast<double>(setup.problem.total_lookups()) / outcome.timing.median;
  result.verdict = outcome.verdict;
  result.verification_value = outcome.checksum;
  print_outcome(outcome, setup.problem.total_lookups(), result.rate);
  startup->json.write(result);
  return outcome.verdict == Verdict::failed ? miniapp::verification_failed : miniapp::done;
}

}  // namespace xsbench
