// sonde report: prints a saved profile.
#include <fmt/core.h>

#include <numeric>

#include "cli/arguments.hpp"
#include "cli/commands.hpp"
#include "cli/errors.hpp"
#include "cli/replay.hpp"
#include "cli/writing.hpp"
#include "core/guest.hpp"
#include "model/names.hpp"
#include "output/records_report.hpp"
#include "session/destination.hpp"
#include "support/text.hpp"

namespace sonde::cli {
namespace {

const Syntax syntax{
    "report",
    "[-P CONFIG] FILE...",
    "Prints a saved profile: Sonde's own, or a .cali or json-split file that Caliper wrote.\n"
    "Without a recipe it shows the tree of regions with all that was measured.\n"
    "Several files are the sonde-profiles of the ranks of one job.",
    {{"profile", 'P', "CONFIG", "the reports to make, as for a run; '-P help' lists them"}},
    "  sonde report sonde_profile.json\n"
    "  sonde report region_profile.cali -P order_by_time,print.metadata\n"
    "  sonde report sonde_profile.json -P mpi-report,mpi.matrix\n"};

std::string default_recipes(const input::Saved& saved) {
  const bool has_samples =
      std::ranges::any_of(saved.profiles, [](const auto& one) { return !one.frames.empty(); });
  return fmt::format(",{}{}{}",
                     has_gpu_times(saved) ? "cuda-activity-report,show_kernels" : "runtime-report",
                     has_samples ? ",sample-report" : "", all_options(saved));
}

void deliver(config::Report report, const std::string& content, const input::Saved& saved,
             std::span<char* const> inputs) {
  if (report.settings.output == "stderr" && !report.settings.metadata.contains("opts:output")) {
    report.settings.output = "stdout";
  }
  const session::Destination destination(report);
  destination.check();
  for (const char* input : inputs) protect(input, destination.path(saved.profiles[0].metadata));
  destination.put(content, saved.profiles[0].metadata);
}

/// What a table file holds that no recipe shows.
std::string rest_of(const input::Saved& saved, output::Layout layout) {
  if (saved.unread.empty()) return "";
  layout.metadata = false;
  return "\nOther figures of the file:\n" +
         output::records_report(*saved.table, saved.unread, layout);
}

std::string notes_of(const input::Saved& saved) {
  const model::Metadata& metadata = saved.profiles[0].metadata;
  const auto found = metadata.find(model::names::notes_key);
  return found == metadata.end() ? "" : "Note: " + support::printable(found->second) + '\n';
}

}  // namespace

int report(std::span<char*> words) {
  const Arguments arguments(syntax, words);
  const std::string asked = arguments.joined("profile");
  config::Configuration configuration = configure(asked);
  const std::span<char*> paths = arguments.operands(1);
  const input::Saved saved = input::load_ranks(paths);
  const auto options = configuration.unused_options();
  const bool has_recipe = !configuration.reports().empty();
  if (!has_recipe) configuration = configure(asked + default_recipes(saved));
  for (const std::string_view option : configuration.unused_options()) {
    if (options.contains(option)) core::warn(config::Configuration::warning_about(option));
  }
  if (has_recipe && saved.is_of_averages)
    core::warn("this file has no rank by itself; these are its averages");

  for (const config::Report& one : configuration.reports()) {
    const output::Layout& layout = one.settings.layout;
    std::string content;
    if (!has_recipe && saved.is_of_averages) {
      std::vector<std::size_t> all(saved.table->metrics.size());
      std::iota(all.begin(), all.end(), 0);
      content = output::records_report(*saved.table, all, layout);
    } else {
      content = replay(one, saved) + (has_recipe ? "" : rest_of(saved, layout));
    }
    deliver(one, content + (one.recipe->has(config::text) ? notes_of(saved) : ""), saved, paths);
  }
  return 0;
}

}  // namespace sonde::cli
