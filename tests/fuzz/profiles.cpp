// Any bytes are a BadFile, or a profile of which every report can be made and that can be saved.
#include "analysis/compare.hpp"
#include "config/configuration.hpp"
#include "input/limits.hpp"
#include "input/saved.hpp"
#include "output/comparison.hpp"

namespace {

using namespace sonde;

config::Configuration every_report() {
  std::string text =
      "profile.cuda,profile.mpi,profile.openmp,profile.kokkos,region.count,region.stats,"
      "cuda.memcpy,cuda.busy,cuda.energy,show_kernels,show_threads,show_ranks,callpath,mpi.matrix,"
      "mpi.message.size,metrics=all,sampling,exclude_regions=main,runtime-profile(output.format="
      "csv)";
  for (const config::Recipe& recipe : config::recipes()) {
    const bool needs_events =
        std::holds_alternative<std::monostate>(recipe.writer) || recipe.has(config::lists_waits);
    if (!needs_events) (text += ',') += recipe.name;
  }
  config::Configuration configuration;
  configuration.add(text);
  return configuration;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const config::Configuration configuration = every_report();
  std::vector<model::Profile> profiles;
  try {
    profiles = input::parse({reinterpret_cast<const char*>(data), size}).profiles;
  } catch (const input::BadFile&) {
    return 0;
  }
  for (const config::Report& report : configuration.reports()) {
    std::vector<model::Profile> views;
    views.reserve(profiles.size());
    for (const model::Profile& profile : profiles) views.push_back(report.view_of(profile));
    const std::string text = report.text_of(views);
    if (report.recipe->has(config::lossless)) input::parse(text);
  }
  const model::Summary summary = analysis::summary_of(profiles);
  output::comparison_json(analysis::compare({&summary, 1}, {&summary, 1}, {}), true);
  return 0;
}
