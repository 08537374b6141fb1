#include "miniapps/stencil/report.hpp"

#include <fmt/format.h>

#include "miniapps/common/console.hpp"
#include "miniapps/common/world.hpp"

namespace stencil {

using miniapp::print_field;

Report::Report(const Options& options, const miniapp::Device& device, const Domain& domain,
               Work work, miniapp::Values parameters)
    : work_(work), points_(static_cast<double>(Box{{}, domain.grid}.points())) {
  result_.app = std::get<std::string>(parameters.extract("app").mapped());
  result_.device = device;
  result_.variant = name_of(options.variant);
  result_.rate_unit = "points/s";
  parameters["bytes_per_point"] = work.bytes;
  parameters["flops_per_point"] = work.flops;
  parameters["halo"] = name_of(options.halo);

  std::string variant = result_.variant;
  if (options.variant != Variant::plain && device.backend == "openmp") {
    const std::string simd = name_of(settle_simd(options.simd));
    parameters["simd"] = simd;
    variant += " for " + simd;
  }
  if (options.launch == Launch::graph) {
    parameters["launch"] = "graph";
    variant += ", in CUDA graphs";
  }
  miniapp::print_device(device);
  print_field("Variant", variant);
  if (!domain.is_whole()) {
    const char* route = device.gpu < 0                    ? ""
                        : miniapp::world::is_cuda_aware() ? ", straight from the GPU"
                                                          : ", through pinned host memory";
    print_field("Ranks", fmt::format("{} as {}, halo {}{}", miniapp::world::size(),
                                     fmt::join(domain.ranks, " x "), name_of(options.halo), route));
  }
  result_.parameters = std::move(parameters);
  miniapp::publish_metadata(result_);
}

miniapp::ExitStatus Report::finish(const Outcome& outcome, std::string_view label,
                                   const miniapp::JsonOutput& json) {
  const auto& [timing, steps, passes] = outcome.timed;
  result_.timing = timing;
  result_.rate = steps == 0 ? 0 : points_ * static_cast<double>(steps) / timing.median;
  result_.verdict = outcome.verdict;
  result_.verification_value = outcome.value;
  result_.parameters["timed_steps"] = steps;
  result_.parameters["timed_passes"] = passes;

  const double giga = result_.rate / 1e9;
  const double share = steps == 0 ? 0 : static_cast<double>(passes) / static_cast<double>(steps);
  miniapp::print_runtime(timing);
  print_field("Rate",
              fmt::format("{:.3f} Gpoints/s, {:.1f} GB/s, {:.1f} GFLOP/s{}", giga,
                          giga * share * static_cast<double>(work_.bytes),
                          giga * static_cast<double>(work_.flops), rate_mark_of(outcome.verdict)));
  if (!outcome.caveat.empty()) fmt::print("Note: {}.\n", outcome.caveat);
  print_field(label, fmt::format("{:.9g} ({})", outcome.value, label_of(outcome.verdict)));
  if (!outcome.explanation.empty()) fmt::print("{}.\n", outcome.explanation);
  json.write(result_);
  return exit_status_of(outcome.verdict);
}

}  // namespace stencil
