#include "config/catalog.hpp"

#include <fmt/format.h>

#include <array>

#include "config/grammar.hpp"
#include "config/values.hpp"

namespace sonde::config {
namespace {

using analysis::RowFilter;
using output::Layout;

constexpr unsigned all = text | json_split | lossless;

constexpr auto recipe_table = std::to_array<Recipe>({
    {"runtime-report", "Exclusive and inclusive time of each region", text | cuda_on_request,
     "stderr", output::runtime_report},
    {"cuda-activity-report", "Host and GPU time of each region and CUDA call",
     text | measures_cuda | lists_kernels, "stderr", output::cuda_activity_report},
    {"hatchet-region-profile", "Region times as json-split, for Hatchet",
     json_split | cuda_on_request, "region_profile.json", output::region_profile},
    {"cuda-activity-profile", "Host and GPU times as json-split, for Hatchet",
     json_split | measures_cuda, "cuda_profile.json", output::cuda_activity_profile},
    {"sonde-profile", "Everything that was measured, as JSON", lossless | cuda_on_request,
     "sonde_profile.json", output::sonde_profile},
});

template <bool Layout::*flag>
void show(Settings& settings, const std::string& value) {
  settings.layout.*flag = to_bool(value);
}

template <bool Settings::*flag>
void set(Settings& settings, const std::string& value) {
  settings.*flag = to_bool(value);
}

template <analysis::NameTest RowFilter::*test>
void filter(Settings& settings, const std::string& value) {
  settings.filter.*test = to_name_test(value);
}

void set_output(Settings& settings, const std::string& value) {
  if (value.empty()) throw ConfigError("expected stdout, stderr or a path");
  settings.output = value;
}

void check_format(Settings& /*settings*/, const std::string& value) {
  if (value != "json-split" && value != "hatchet") {
    throw ConfigError(fmt::format("Sonde writes json-split (or hatchet), not '{}'", value));
  }
}

/// For options that ask for what the reports always do.
void always_on(Settings& /*settings*/, const std::string& value) {
  if (!to_bool(value)) throw ConfigError("it is always on in Sonde");
}

constexpr auto option_table = std::to_array<Option>({
    {"output", "stdout|stderr|PATH", "Where to write; %key% in a path is that metadata value", all,
     set_output},
    {"metadata", "(KEY=VALUE,...)", "Add metadata; or metadata(file=F.json,keys=\"a,b.c\")", all,
     [](Settings& s, const std::string& value) { s.metadata.merge(to_metadata(value)); }, true},
    {"include_regions", "NAMES", "Show only these regions", all,
     filter<&RowFilter::include_regions>},
    {"include_branches", "NAMES", "Show only these regions and what is below them", all,
     filter<&RowFilter::include_branches>},
    {"exclude_regions", "NAMES", "Leave these regions out; their time falls to their parents", all,
     filter<&RowFilter::exclude_regions>},
    {"region.count", "", "Calls of each region, and iterations of loops", all,
     show<&Layout::calls>},
    {"region.stats", "", "Visits, and the shortest, mean and longest in nanoseconds", all,
     show<&Layout::visit_stats>},
    {"cuda.gputime", "", "Exclusive and inclusive GPU time", all, show<&Layout::gpu_time>},
    {"cuda.memcpy", "", "MB copied, by direction", all, show<&Layout::copies>},
    {"cuda.busy", "", "Time with any GPU work running; less than GPU time where work overlaps", all,
     show<&Layout::gpu_busy>},
    {"profile.cuda", "", "A row for each CUDA call", cuda_on_request, set<&Settings::cuda_api>},
    {"show_kernels", "", "GPU time of each kernel", lists_kernels, show<&Layout::kernels>},
    {"output.format", "json-split", "The file format", json_split, check_format},
    {"time.inclusive", "", "Add the column 'time (inc)'", json_split,
     show<&Layout::inclusive_time>},
    {"output.append", "", "Add to an existing file (the default); false replaces it", text,
     set<&Settings::append>},
    {"print.metadata", "", "Print the run's metadata above the table", text,
     show<&Layout::metadata>},
    {"max_column_width", "N", "Cut longer names in the middle (default 48)", text,
     [](Settings& s, const std::string& value) { s.layout.max_column_width = to_width(value); }},
    {"order_by_time", "", "Longest rows first", text, show<&Layout::order_by_time>},
    {"order_as_visited", "", "Rows in the order first visited (the default)", text, always_on},
    {"time.exclusive", "", "Accepted for Caliper's sake; runtime-report always has it", text,
     always_on},
    {"calc.inclusive", "", "Likewise", text, always_on},
});

constexpr auto unsupported = std::to_array<std::string_view>({
    // Recipes
    "callpath-sample-report",
    "event-trace",
    "hatchet-sample-profile",
    "load",
    "loop-report",
    "mpi-report",
    "nvprof",
    "nvtx",
    "openmp-report",
    "rocm-activity-profile",
    "rocm-activity-report",
    "roctx",
    "runtime-profile",
    "sample-report",
    "spot",
    // Options
    "adiak.import_categories",
    "aggregate_across_ranks",
    "callpath",
    "comm.stats",
    "cuda.activities",
    "io.bytes",
    "iteration_interval",
    "level",
    "loop.stats",
    "main_thread_only",
    "mem.highwatermark",
    "mem.pages",
    "mpi.exclude",
    "mpi.include",
    "mpi.message.count",
    "mpi.message.size",
    "node.order",
    "openmp.efficiency",
    "openmp.threads",
    "openmp.times",
    "outdir",
    "profile.hip",
    "profile.kokkos",
    "profile.mpi",
    "sample.frequency",
    "sampling",
    "show_regions",
    "show_thread_type",
    "show_threads",
    "source.function",
    "source.location",
    "source.module",
    "summary",
    "target_loops",
    "time.variance",
    "time_interval",
    "timeseries",
    "timeseries.maxrows",
    "topdown.all",
    "topdown.toplevel",
    "trace.cuda",
    "trace.io",
    "trace.kokkos",
    "trace.mpi",
    "trace.openmp",
    "use.mpi",
});

std::string recipes_with(unsigned traits) {
  std::vector<std::string_view> names;
  for (const Recipe& recipe : recipe_table) {
    if (recipe.has(traits)) names.push_back(recipe.name);
  }
  return names.size() == recipe_table.size() ? "every recipe"
                                             : fmt::to_string(fmt::join(names, ", "));
}

}  // namespace

std::span<const Recipe> recipes() { return recipe_table; }
std::span<const Option> options() { return option_table; }
std::span<const std::string_view> unsupported_words() { return unsupported; }

std::string help_text() {
  std::string help =
      "A configuration is a comma-separated list of recipes and options:\n"
      "  runtime-report,region.count\n"
      "  cuda-activity-report(show_kernels,output=gpu.txt),sonde-profile\n"
      "An option in parentheses is for that recipe; outside, it is for all that have it.\n"
      "NAMES is a name, or in quotes a list of names, startswith(...) and regex(...).\n"
      "\nRecipes, with their default outputs:\n";
  for (const Recipe& recipe : recipe_table) {
    help += fmt::format("  {:<27}{} [{}]\n", recipe.name, recipe.help, recipe.default_output);
  }
  unsigned group = 0;
  for (const Option& option : option_table) {
    if (option.traits != group)
      help += fmt::format("\nOptions of {}:\n", recipes_with(option.traits));
    group = option.traits;
    const bool takes_word = !option.value.empty() && !option.value.starts_with('(');
    const auto usage = fmt::format("{}{}{}", option.name, takes_word ? "=" : "", option.value);
    help += fmt::format("  {:<27}{}\n", usage, option.help);
  }
  return help;
}

}  // namespace sonde::config
