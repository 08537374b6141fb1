#include "miniapps/lookup/report.hpp"

#include <fmt/core.h>

#include "miniapps/common/console.hpp"
#include "miniapps/common/world.hpp"

namespace lookup {
namespace {

using miniapp::print_field;
using miniapp::with_commas;

miniapp::Result describe(const Description& description, const Options& options, const Plan& plan) {
  miniapp::Result result;
  result.app = description.app;
  result.device = plan.device;
  result.variant = std::to_string(options.variant);
  result.rate_unit = "lookups/s";
  miniapp::Values& parameters = result.parameters = description.parameters;
  parameters["mode"] = mode_names.at(static_cast<std::size_t>(plan.work.mode));
  parameters["lookups"] = plan.work.total_lookups();
  parameters["split"] = std::uint64_t{options.is_split ? 1U : 0U};
  if (options.is_async) parameters["async"] = std::uint64_t{1};
  if (options.batch != largest_batch) parameters["batch"] = options.batch;
  if (plan.work.mode == Mode::history) parameters["particles"] = plan.work.particles;
  if (plan.device.backend == "openmp" && plan.strategy == tuned_variant) {
    parameters["simd"] = name_of(settle_simd(options.simd));
  }
  return result;
}

void print_inputs(const Description& description, const Options& options,
                  const miniapp::Result& result) {
  const auto text = [&](const char* name) {
    return std::get<std::string>(result.parameters.at(name));
  };
  for (const std::string& remark : options.remarks) fmt::print("Note: {}.\n", remark);
  miniapp::print_device(result.device);
  if (miniapp::world::size() > 1) {
    print_field("Ranks", fmt::format("{}, {}", miniapp::world::size(),
                                     options.is_split ? "which divide the lookups"
                                                      : "each with the whole problem"));
  }
  const bool names_variant = options.work.mode == Mode::event || options.variant != 0;
  print_field("Mode", text("mode") + (names_variant ? ", variant " + result.variant : ""));
  if (result.parameters.contains("simd")) print_field("Vectors", text("simd"));
  print_field("Data", description.data);
  std::fflush(stdout);
}

/// Job scripts read the lines Runtime, Lookups, Lookups/s, those of MPI, and Verification checksum.
void print_outcome(const Outcome& outcome, int width) {
  const auto rate = static_cast<std::uint64_t>(outcome.rate);
  miniapp::print_runtime(outcome.timing, width);
  print_field("Lookups", with_commas(outcome.lookups), width);
  print_field("Lookups/s", with_commas(rate) + rate_mark_of(outcome.verdict), width);
  if (const int ranks = miniapp::world::size(); ranks > 1) {
    print_field("MPI ranks", std::to_string(ranks), width);
    print_field("Total Lookups/s", with_commas(rate), 27);
    print_field("Avg Lookups/s per MPI rank", with_commas(rate / ranks));
  }
  fmt::print("Verification checksum: {} ({})\n", outcome.checksum, label_of(outcome.verdict));
  if (!outcome.explanation.empty()) fmt::print("{}.\n", outcome.explanation);
}

}  // namespace

miniapp::ExitStatus run_and_report(Miniapp& app, const Description& description,
                                   const Options& options, const Plan& plan,
                                   miniapp::Startup& startup) {
  miniapp::Result result = describe(description, options, plan);
  miniapp::publish_metadata(result);
  print_inputs(description, options, result);

  startup.profiler.start();
  const Outcome outcome = run(app, options, plan);
  startup.profiler.stop();

  result.timing = outcome.timing;
  result.rate = outcome.rate;
  result.verdict = outcome.verdict;
  result.verification_value = outcome.checksum;
  print_outcome(outcome, description.label_width);
  startup.json.write(result);
  return exit_status_of(outcome.verdict);
}

}  // namespace lookup
