#include "config/catalog.hpp"

#include <fmt/format.h>

#include <array>
#include <filesystem>

#include "config/grammar.hpp"
#include "config/values.hpp"

namespace sonde::config {
namespace {

using analysis::RowFilter;
using output::Encoding;
using output::Layout;

namespace need = model::need;

constexpr unsigned all = text | table_file | lossless | timeline | web_page;
constexpr unsigned of_regions = region_table | table_file | lossless;
constexpr unsigned any_rows = takes_cuda_rows | takes_other_rows;

constexpr model::Needs runtimes = need::cuda | need::mpi | need::openmp | need::kokkos;

constexpr auto recipe_table = std::to_array<Recipe>({
    {"runtime-report", "Exclusive and inclusive time of each region",
     text | region_table | any_rows, 0, "stderr", &output::runtime_report},
    {"cuda-activity-report", "Host and GPU time of each region and CUDA call",
     text | region_table | takes_other_rows | lists_kernels, need::cuda, "stderr",
     &output::cuda_activity_report},
    {"advice", "What to fix, ranked by the seconds at stake", text | advises, 0, "stderr",
     &output::advice, runtimes},
    {"roofline", "GB/s and GFLOP/s against this machine's ceilings", text | has_roofline, 0,
     "stderr", &output::roofline, need::cuda},
    {"html-report", "One page with all of that, for a browser", web_page | advises | has_roofline,
     0, "report.html", &output::html_report, runtimes},
    {"mpi-report", "Calls and time of each MPI function", text | lists_mpi_calls, need::mpi,
     "stdout", &output::mpi_report},
    {"openmp-report", "Work against waiting in each parallel region",
     text | any_rows | lists_threads, need::openmp, "stderr", &output::openmp_report},
    {"sample-report", "Hotspots by function, module and region", text | any_rows | lists_samples,
     need::samples, "stderr", &output::sample_report},
    {"loop-report", "Iterations a second of each loop, and over time", text | lists_loops,
     need::loop_blocks, "stdout", &output::loop_report},
    {"event-trace",
     "One timeline of all ranks, threads and GPU streams",
     timeline,
     need::events,
     "trace.json",
     {}},
    {"hatchet-region-profile", "Region times as json-split, for Hatchet", table_file | any_rows, 0,
     "region_profile.json", &output::region_profile},
    {"runtime-profile", "The same as .cali", table_file | any_rows, 0, "region_profile.cali",
     &output::region_profile},
    {"spot", "Minimum, average and maximum over ranks as .cali, for Thicket", table_file | any_rows,
     0, "DATE_PID_RANDOM.cali", &output::spot},
    {"cuda-activity-profile", "Host and GPU times as json-split, for Hatchet",
     table_file | takes_other_rows, need::cuda, "cuda_profile.json",
     &output::cuda_activity_profile},
    {"sonde-profile", "Everything that was measured, as JSON", lossless | any_rows, 0,
     "sonde_profile.json", &output::sonde_profile},
    {"nvtx", "Passes regions to Nsight as NVTX ranges", 0, need::nvtx, "", {}},
});

struct Format {
  std::string_view name;
  unsigned traits;
  std::string_view extension;  ///< empty for the recipe's own
  std::optional<Encoding> encoding;
};

constexpr auto format_table = std::to_array<Format>({
    {"json-split", table_file, ".json", Encoding::json_split},
    {"json", table_file, ".json", Encoding::json},
    {"cali", table_file, ".cali", Encoding::cali},
    {"csv", table_file, ".csv", Encoding::csv},
    {"hatchet", table_file, "", {}},
    {"chrome", timeline, "", {}},
    {"otf2", timeline, ".otf2", {}},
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

template <model::Needs source>
void ask(Settings& settings, const std::string& value) {
  if (to_bool(value)) settings.asked |= source;
}

void set_format(Settings& settings, const std::string& value) {
  if (std::ranges::count(format_table, value, &Format::name) == 0) {
    throw ConfigError(fmt::format(
        "Sonde writes cali, json-split, json, csv, hatchet, chrome and otf2, not '{}'", value));
  }
  settings.format = value;
}

void set_frequency(Settings& settings, const std::string& value) {
  settings.sample_frequency = static_cast<unsigned>(to_whole(value, 1, 10'000));
  settings.asked |= need::samples;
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
    {"mpi.include", "NAMES", "Show only these MPI calls", all, filter<&RowFilter::include_mpi>},
    {"mpi.exclude", "NAMES", "Leave these MPI calls out", all, filter<&RowFilter::exclude_mpi>},
    {"aggregate_across_ranks", "",
     "One report for all ranks (the default); false gives one from each", all,
     set<&Settings::across_ranks>},
    {"use.mpi", "", "Likewise", all, set<&Settings::across_ranks>},
    {"outdir", "PATH", "The directory of a relative output", all,
     [](Settings& s, const std::string& value) { s.directory = value; }},
    {"region.count", "", "Calls of each region, and iterations of loops", of_regions,
     show<&Layout::calls>},
    {"region.stats", "", "Visits, and the shortest, mean and longest in nanoseconds", of_regions,
     show<&Layout::visit_stats>},
    {"mem.highwatermark", "", "The most resident host memory", of_regions,
     show<&Layout::host_peak>},
    {"cuda.memory", "", "The most GPU memory allocated", of_regions, show<&Layout::gpu_peak>},
    {"cuda.gputime", "", "Exclusive and inclusive GPU time", of_regions, show<&Layout::gpu_time>},
    {"cuda.memcpy", "", "MB copied, by direction", of_regions, show<&Layout::copies>},
    {"cuda.busy", "", "Time with any GPU work running; less than GPU time where work overlaps",
     of_regions, show<&Layout::gpu_busy>},
    {"cuda.energy", "", "Joules that the GPU used in regions of half a second or more", of_regions,
     show<&Layout::gpu_energy>},
    {"cuda.counters", "", "Bytes and FLOPs of each kernel, from the GPU's counters",
     has_roofline | lossless, show<&Layout::gpu_counters>},
    {"cuda.counters.launches", "N",
     "Launches that are read, of each kernel in each region (default 3)", has_roofline | lossless,
     [](Settings& s, const std::string& value) {
       s.counted_launches = to_whole(value, 1);
       s.layout.gpu_counters = true;
     }},
    {"advice.min", "PERCENT", "The least share of the run that a finding is about (default 1)",
     advises,
     [](Settings& s, const std::string& value) { s.layout.least_share = to_share(value); }},
    {"advice.maxrows", "N", "Findings shown (default 6; 0 for all)", advises,
     [](Settings& s, const std::string& value) { s.layout.max_findings = to_whole(value, 0); }},
    {"html.timeline", "", "Add a timeline; event-trace does that too", web_page, ask<need::events>},
    {"mpi.message.size", "", "The smallest, mean and largest message, in bytes",
     of_regions | lists_mpi_calls, show<&Layout::message_sizes>},
    {"mpi.message.count", "", "Messages sent and received, and collectives",
     of_regions | lists_mpi_calls, show<&Layout::message_counts>},
    {"mpi.matrix", "", "Bytes from rank to rank", region_table | lossless | lists_mpi_calls,
     show<&Layout::matrix>},
    {"profile.cuda", "", "A row for each CUDA call", takes_cuda_rows, ask<need::cuda>, false,
     need::cuda},
    {"profile.mpi", "", "A row for each MPI call", takes_other_rows, ask<need::mpi>, false,
     need::mpi},
    {"profile.openmp", "", "Rows for parallel regions, tasks and barriers", takes_other_rows,
     ask<need::openmp>},
    {"profile.kokkos", "", "Rows for Kokkos's kernels, regions, fences, copies and allocations",
     takes_other_rows, ask<need::kokkos>},
    {"show_kernels", "", "GPU time of each kernel", lists_kernels, show<&Layout::kernels>},
    {"show_threads", "", "Each thread by itself", lists_threads | lists_samples,
     show<&Layout::threads>},
    {"show_regions", "", "Accepted for Caliper's sake; always on", lists_threads, always_on},
    {"sample.frequency", "HZ", "Samples a second of each thread's CPU time (default 200)",
     lists_samples | lossless, set_frequency},
    {"callpath", "", "Also the functions that called each one", lists_samples | lossless,
     show<&Layout::call_paths>},
    {"show_ranks", "", "Each rank by itself", lists_samples, show<&Layout::ranks>},
    {"sample.maxrows", "N", "Functions listed (default 20; 0 for all)", lists_samples,
     [](Settings& s, const std::string& value) { s.layout.max_functions = to_whole(value, 0); }},
    {"source.function", "", "Accepted for Caliper's sake; always on", lists_samples, always_on},
    {"source.module", "", "Likewise", lists_samples, always_on},
    {"sampling", "", "Take samples too", lossless, ask<need::samples>},
    {"summary", "", "A line for each loop (the default)", lists_loops,
     [](Settings& s, const std::string& value) { s.layout.loops.summary = to_bool(value); }},
    {"timeseries", "", "Each loop over time, in blocks (the default)", lists_loops,
     [](Settings& s, const std::string& value) { s.layout.loops.series = to_bool(value); }},
    {"time_interval", "SECONDS", "The length of a block (default 0.5)", lists_loops,
     [](Settings& s, const std::string& value) {
       s.layout.loops.block_ns = to_nanoseconds(value);
     }},
    {"iteration_interval", "N", "Blocks of N iterations instead", lists_loops,
     [](Settings& s, const std::string& value) {
       s.layout.loops.block_iterations = to_whole(value, 1);
     }},
    {"timeseries.maxrows", "N", "Join blocks into at most N lines (default 20; 0 for all)",
     lists_loops,
     [](Settings& s, const std::string& value) { s.layout.loops.max_blocks = to_whole(value, 0); }},
    {"target_loops", "NAMES", "Show only these loops", lists_loops,
     [](Settings& s, const std::string& value) { s.layout.loops.targets = to_name_test(value); }},
    {"trace.mpi", "", "MPI calls, with arrows from send to receive", timeline, ask<need::mpi>},
    {"trace.openmp", "", "Parallel regions, tasks and barriers", timeline, ask<need::openmp>},
    {"trace.kokkos", "", "What profile.kokkos has", timeline, ask<need::kokkos>},
    {"trace.cuda", "", "CUDA calls and GPU work, with arrows from launch to kernel", timeline,
     ask<need::cuda>},
    {"cuda.activities", "", "Likewise", timeline, ask<need::cuda>},
    {"output.format", "FORMAT",
     "cali, json-split, json or csv for a profile; chrome or otf2 for a trace",
     table_file | timeline, set_format},
    {"flush.interval", "SECONDS", "Keep the file current during the run, in case it is killed",
     table_file | lossless | web_page,
     [](Settings& s, const std::string& value) { s.interval_ns = to_nanoseconds(value); }},
    {"time.inclusive", "", "Add the column 'time (inc)'", table_file,
     show<&Layout::inclusive_time>},
    {"node.order", "", "Accepted for Caliper's sake; rows are in the order visited", table_file,
     always_on},
    {"output.append", "", "Add to an existing file (the default); false replaces it", text,
     set<&Settings::append>},
    {"print.metadata", "", "Print the run's metadata above the table", text,
     show<&Layout::metadata>},
    {"max_column_width", "N", "Cut longer names in the middle (default 48)", text,
     [](Settings& s, const std::string& value) { s.layout.max_column_width = to_whole(value, 4); }},
    {"order_by_time", "", "Longest rows first", region_table, show<&Layout::order_by_time>},
    {"order_as_visited", "", "Rows in the order first visited (the default)", region_table,
     always_on},
    {"time.exclusive", "", "Exclusive time over several ranks; one rank always has it",
     region_table | table_file, show<&Layout::exclusive_time>},
    {"calc.inclusive", "", "Accepted for Caliper's sake; always on", region_table, always_on},
});

constexpr auto unsupported = std::to_array<std::string_view>({
    // Recipes
    "callpath-sample-report",
    "hatchet-sample-profile",
    "load",
    "nvprof",
    "rocm-activity-profile",
    "rocm-activity-report",
    "roctx",
    // Options
    "adiak.import_categories",
    "comm.stats",
    "io.bytes",
    "level",
    "loop.stats",
    "main_thread_only",
    "mem.pages",
    "openmp.efficiency",
    "openmp.threads",
    "openmp.times",
    "profile.hip",
    "show_thread_type",
    "source.location",
    "time.variance",
    "topdown.all",
    "topdown.toplevel",
    "trace.io",
});

}  // namespace

std::span<const Recipe> recipes() { return recipe_table; }
std::span<const Option> options() { return option_table; }
std::span<const std::string_view> unsupported_words() { return unsupported; }

std::optional<Encoding> encoding_named(std::string_view format) {
  const auto* found = std::ranges::find(format_table, format, &Format::name);
  return found != format_table.end() ? found->encoding : std::nullopt;
}

void settle_format(const Recipe& recipe, Settings& settings) {
  settings.extension = std::filesystem::path(recipe.default_output).extension();
  if (settings.extension == ".cali") settings.layout.encoding = Encoding::cali;
  if (settings.format.empty()) return;
  const Format& format = *std::ranges::find(format_table, settings.format, &Format::name);
  if (!recipe.has(format.traits)) {
    throw ConfigError(
        fmt::format("{} cannot be written as {}; put output.format in the parentheses of the "
                    "recipe that it is for",
                    recipe.name, settings.format));
  }
  if (format.encoding) settings.layout.encoding = *format.encoding;
  if (format.extension.empty()) return;
  settings.extension = format.extension;
  if (settings.output == recipe.default_output) {
    settings.output = std::filesystem::path(settings.output).replace_extension(format.extension);
  }
}

}  // namespace sonde::config
