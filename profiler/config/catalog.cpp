#include "config/catalog.hpp"

#include <fmt/format.h>

#include <array>
#include <filesystem>

#include "config/grammar.hpp"
#include "config/setters.hpp"
#include "metrics/meters.hpp"

namespace sonde::config {
namespace {

using analysis::RowFilter;
using output::AdviceOptions;
using output::Breakdown;
using output::Encoding;
using output::Layout;
using output::LoopOptions;
using output::Options;

namespace feature = model::feature;

constexpr unsigned all = text | table_file | lossless | timeline | web_page;
constexpr unsigned of_samples = lists_samples | files_samples;
constexpr unsigned any_rows = takes_gpu_rows | takes_other_rows;
constexpr unsigned of_stalls = tabulates_kernels | lossless | advises;
constexpr unsigned of_units = of_stalls | has_roofline | timeline;
constexpr unsigned with_calls =
    any_rows | lists_mpi_calls | tabulates_kernels | advises | lists_waits;

constexpr model::Features runtimes =
    feature::gpu | feature::mpi | feature::openmp | feature::kokkos;

/// What tells where things happen in a program that has no regions.
constexpr model::Features places = feature::call_sites | feature::samples;

constexpr auto recipe_table = std::to_array<Recipe>({
    {"runtime-report", "Exclusive and inclusive time of each region",
     text | region_table | any_rows, 0, "stderr", &output::runtime_report},
    {"cuda-activity-report", "Host and GPU time of each region and CUDA call",
     text | region_table | takes_other_rows | lists_kernels, feature::gpu, "stderr",
     &output::gpu_activity_report},
    {"kernel-report", "Time, grid, occupancy and call site of each kernel; copies by size",
     text | tabulates_kernels | has_json | has_csv, feature::gpu, "stderr", &output::kernel_report,
     feature::call_sites | feature::kokkos},
    {"advice", "What to fix, ranked by the seconds at stake", text | advises | has_json, 0,
     "stderr", &output::advice, runtimes | places | feature::graph | feature::gpu_samplers},
    {"wait-report", "Who waits for whom and why, and the critical path",
     text | lists_waits | has_json, feature::graph, "stderr", &output::wait_report,
     runtimes | places},
    {"roofline", "GB/s and GFLOP/s against this machine's ceilings", text | has_roofline, 0,
     "stderr", &output::roofline, feature::gpu},
    {"html-report", "One page with all of that, for a browser", web_page | advises | has_roofline,
     0, "report.html", &output::html_report,
     runtimes | places | feature::graph | feature::gpu_samplers},
    {"mpi-report", "Calls and time of each MPI function", text | lists_mpi_calls, feature::mpi,
     "stdout", &output::mpi_report},
    {"openmp-report", "Work against waiting in each parallel region",
     text | any_rows | lists_threads, feature::openmp, "stderr", &output::openmp_report},
    {"sample-report", "Hotspots by function, module and region", text | any_rows | lists_samples,
     feature::samples, "stderr", &output::sample_report},
    {"loop-report", "Iterations a second of each loop, and over time", text | lists_loops,
     feature::loop_blocks, "stdout", &output::loop_report},
    {"event-trace",
     "One timeline of all ranks, threads and GPU streams",
     timeline,
     feature::events,
     "trace.json",
     {}},
    {"hatchet-region-profile", "Region times as json-split, for Hatchet", table_file | any_rows, 0,
     "region_profile.json", &output::region_profile},
    {"runtime-profile", "The same as .cali", table_file | any_rows, 0, "region_profile.cali",
     &output::region_profile},
    {"spot", "Minimum, average and maximum over ranks as .cali, for Thicket",
     table_file | any_rows | spreads, 0, "DATE_PID_RANDOM.cali", &output::spot},
    {"sample-profile", "Samples of each region and function as .cali, for Hatchet",
     table_file | any_rows | files_samples, feature::samples, "sample_profile.cali",
     &output::sample_profile},
    {"cuda-activity-profile", "Host and GPU times as json-split, for Hatchet",
     table_file | takes_other_rows, feature::gpu, "cuda_profile.json",
     &output::gpu_activity_profile},
    {"sonde-profile", "Everything that was measured, as JSON", lossless | any_rows, 0,
     "sonde_profile.json", &output::sonde_profile},
    {"nvtx", "Passes regions to Nsight as NVTX ranges", 0, feature::nvtx, "", {}},
});

struct Format {
  std::string_view name;
  unsigned traits;
  std::string_view extension;  ///< empty for the recipe's own
  std::optional<Encoding> encoding;
};

constexpr auto format_table = std::to_array<Format>({
    {"json-split", table_file, ".json", Encoding::json_split},
    {"json", table_file | has_json, ".json", Encoding::json},
    {"cali", table_file | timeline, ".cali", Encoding::cali},
    {"csv", table_file | has_csv, ".csv", Encoding::csv},
    {"hatchet", table_file, "", {}},
    {"chrome", timeline, "", {}},
    {"perfetto", timeline, ".pftrace", {}},
    {"otf2", timeline, ".otf2", {}},
});

Apply filter(auto test) { return set(to_name_test, &Settings::filter, test); }

void set_output(Settings& settings, const std::string& value) {
  if (value.empty()) throw ConfigError("expected stdout, stderr or a path");
  settings.output = value;
}

void set_format(Settings& settings, const std::string& value) {
  if (std::ranges::count(format_table, value, &Format::name) == 0) {
    throw ConfigError(fmt::format(
        "Sonde writes cali, json-split, json, csv, hatchet, chrome, perfetto and otf2, not '{}'",
        value));
  }
  settings.format = value;
}

void set_frequency(Settings& settings, const std::string& value) {
  settings.sample_frequency = static_cast<unsigned>(to_whole(value, 1, 10'000));
  settings.asked |= feature::samples;
}

void set_min_share(Settings& settings, const std::string& value) {
  const double share = to_share(value);
  if (share > 1) throw ConfigError(fmt::format("expected at most 100%, not '{}'", value));
  settings.options.layout.min_share = share;
}

void set_clock(Settings& settings, const std::string& value) {
  if (value != "cpu" && value != "wall")
    throw ConfigError(fmt::format("expected cpu or wall, not '{}'", value));
  settings.samples_wall_clock = value == "wall";
  settings.asked |= feature::samples;
}

void set_sampling(Settings& settings, const std::string& value) {
  show({"samples", "sample_time"})(settings, value);
  if (!to_bool(value)) settings.welcome &= ~feature::samples;
}

Apply look_inside(model::Features sampler, bool Breakdown::*part) {
  return [=](Settings& settings, const std::string& value) {
    settings.options.by.*part = to_bool(value);
    to_bool(value) ? settings.asked |= sampler : settings.welcome &= ~sampler;
  };
}

void set_counter_interval(Settings& settings, const std::string& value) {
  settings.counter_interval_ns = to_nanoseconds(value);
  if (settings.counter_interval_ns < 20'000 || settings.counter_interval_ns > 10'000'000)
    throw ConfigError(fmt::format("expected 0.00002 to 0.01 seconds, not '{}'", value));
  look_inside(feature::gpu_metrics, &Breakdown::units)(settings, "true");
}

/// For options that Caliper needs, and that change nothing here.
void accept(Settings& /*settings*/, const std::string& value) { to_bool(value); }

void set_series(Settings& settings, const std::string& value) {
  settings.options.with_series = settings.options.loops.series = to_bool(value);
}

void set_inclusive(Settings& settings, const std::string& value) {
  if (!to_bool(value)) settings.options.metrics.names.insert("own_time");
}

std::size_t to_width(const std::string& value) {
  constexpr std::size_t any = std::size_t{1} << 30U;
  return value == "0" || value == "-1" ? any : to_whole(value, 4);
}

std::vector<Option> fixed_options() {
  return {
      {"output", "stdout|stderr|PATH", "Where to write; %key% in a path is that metadata value",
       all, set_output},
      {"metadata", "(KEY=VALUE,...)", "Add metadata; or metadata(file=F.json,keys=\"a,b.c\")", all,
       [](Settings& s, const std::string& value) { s.metadata.merge(to_metadata(value)); }, true},
      {"include_regions", "NAMES", "Show only these regions", all,
       filter(&RowFilter::include_regions)},
      {"include_branches", "NAMES", "Show only these regions and what is below them", all,
       filter(&RowFilter::include_branches)},
      {"exclude_regions", "NAMES", "Leave these regions out; their time falls to their parents",
       all, filter(&RowFilter::exclude_regions)},
      {"mpi.include", "NAMES", "Show only these MPI calls", all, filter(&RowFilter::include_mpi)},
      {"mpi.exclude", "NAMES", "Leave these MPI calls out", all, filter(&RowFilter::exclude_mpi)},
      {"aggregate_across_ranks", "",
       "One report for all ranks (the default); false gives one from each", all,
       set(to_bool, &Settings::across_ranks)},
      {"use.mpi", "", "The same as aggregate_across_ranks", all,
       set(to_bool, &Settings::across_ranks)},
      {"outdir", "PATH", "The directory of a relative output", all,
       [](Settings& s, const std::string& value) { s.directory = value; }},
      {"region.count", "", "Calls of each region, and iterations of loops", of_regions,
       show({"visits"})},
      {"region.stats", "", "Visits, and the shortest, mean and longest in nanoseconds", of_regions,
       show({"shortest_visit"})},
      {"mem.highwatermark", "", "The most resident host memory", of_regions, show({"host_peak"})},
      {"cuda.memory", "", "The most GPU memory allocated", of_regions, show({"gpu_peak"})},
      {"cuda.gputime", "", "Exclusive and inclusive GPU time", of_regions, show({"gpu_time"})},
      {"cuda.memcpy", "", "MB copied, by direction", of_regions, show({"to_device"})},
      {"cuda.busy", "", "Time with any GPU work running; less than GPU time where work overlaps",
       of_regions, show({"gpu_busy"})},
      {"sampling", "",
       "Take samples too, and show their number and time; advice, wait-report and the page take "
       "them "
       "unless it is false",
       of_regions | advises | timeline | lists_waits, set_sampling},
      {"cuda.stalls", "",
       "Why each kernel's warps wait, and on which lines; advice and the page sample that unless "
       "it is false",
       of_stalls, look_inside(feature::gpu_stalls, &Breakdown::stalls)},
      {"cuda.metrics", "",
       "Each kernel's bytes and its use of the GPU's units; advice and the page sample them unless "
       "it is false",
       of_units, look_inside(feature::gpu_metrics, &Breakdown::units)},
      {"cuda.metrics.interval", "SECONDS",
       "From one reading of those to the next (default 0.00005)", of_units, set_counter_interval},
      {"cuda.counters", "",
       "Exact bytes and FLOPs of the kernels that matter, which are run several times over",
       has_roofline | lossless, ask(feature::gpu_counters)},
      {"cuda.counters.launches", "N",
       "Read the first N launches of every kernel in each region instead", has_roofline | lossless,
       [](Settings& s, const std::string& value) {
         s.counted_launches = to_whole(value, 1);
         s.asked |= feature::gpu_counters;
       }},
      {"roofline.calibrate", "",
       "Measure missing ceilings after the run (the default); never for html-report", has_roofline,
       set(to_bool, &Settings::calibrates)},
      {"advice.min", "PERCENT", "The least share of the run that a finding is about (default 1)",
       advises, set_option(to_share, &Options::advice, &AdviceOptions::least_share)},
      {"advice.maxrows", "N", "Findings shown (default 6; 0 for all)", advises,
       set_option(whole_from(0), &Options::advice, &AdviceOptions::max_findings)},
      {"advice.replay", "",
       "Keep events, to predict gains (the default); false gives only upper bounds", advises,
       [](Settings& s, const std::string& value) {
         if (!to_bool(value)) s.welcome &= ~feature::graph;
       }},
      {"html.timeline", "", "Add a timeline; event-trace does that too", web_page,
       ask(feature::events)},
      {"html.source", "", "The text of the hot source lines (the default); false leaves it out",
       web_page, set_option(to_bool, &Options::with_source_text)},
      {"mpi.message.size", "", "The smallest, mean and largest message, in bytes",
       of_regions | lists_mpi_calls, show({"message_bytes"})},
      {"mpi.message.count", "", "Messages sent and received, and collectives",
       of_regions | lists_mpi_calls, show({"messages"})},
      {"metrics", "NAME,...|all", "Any metrics, by name; or all that were measured",
       of_regions | lists_mpi_calls,
       [](Settings& s, const std::string& value) { add_metric_names(value, s.options.metrics); }},
      {"mpi.matrix", "", "Bytes from rank to rank", region_table | lossless | lists_mpi_calls,
       by(&Breakdown::rank_pairs)},
      {"show_kernels", "", "GPU time of each kernel", lists_kernels, by(&Breakdown::kernels)},
      {"show_threads", "", "Each thread by itself", lists_threads | lists_samples,
       by(&Breakdown::threads)},
      {"show_regions", "", "A row for each region (the default); false gives one for all",
       lists_threads, by(&Breakdown::regions)},
      {"sample.frequency", "HZ", "Samples a second of each thread's CPU time (default 200)",
       of_samples | lossless | web_page, set_frequency},
      {"sample.clock", "cpu|wall", "With wall, samples also show time spent blocked (default cpu)",
       lists_samples | of_regions, set_clock},
      {"callsite", "", "A row for each function and line that makes a CUDA or MPI call",
       with_calls | timeline, by(&Breakdown::call_sites)},
      {"callsite.skip", "NAMES", "Functions and libraries whose caller is the call site",
       with_calls | timeline, set_option(to_name_test, &Options::skipped_callers)},
      {"callpath", "", "The functions on the way to each call and each sample, as a tree",
       with_calls, by(&Breakdown::call_paths)},
      {"show_ranks", "", "Each rank by itself", lists_samples | lists_mpi_calls,
       by(&Breakdown::ranks)},
      {"sample.maxrows", "N", "Functions listed (default 20; 0 for all)", lists_samples,
       set_option(whole_from(0), &Options::max_functions)},
      {"source.location", "", "Samples by source line, as file:line", of_samples,
       by(&Breakdown::lines)},
      {"source.function", "", "Samples by function (the default)", of_samples,
       by(&Breakdown::functions)},
      {"source.module", "", "Samples by module (the default of sample-report)", of_samples,
       by(&Breakdown::modules)},
      {"summary", "", "A line for each loop (the default)", lists_loops,
       set_option(to_bool, &Options::loops, &LoopOptions::summary)},
      {"time_interval", "SECONDS", "The length of a block (default 0.5)", lists_loops,
       set_option(to_nanoseconds, &Options::loops, &LoopOptions::block_ns)},
      {"iteration_interval", "N", "Blocks of N iterations instead", lists_loops,
       set_option(whole_from(1), &Options::loops, &LoopOptions::block_iterations)},
      {"target_loops", "NAMES", "Show only these loops", lists_loops,
       set_option(to_name_test, &Options::loops, &LoopOptions::targets)},
      {"timeseries", "", "Each loop over time, in blocks (the default of loop-report)",
       lists_loops | spreads, set_series},
      {"timeseries.maxrows", "N", "Join blocks into at most N lines (default 20; 0 for all)",
       lists_loops | spreads, set_option(whole_from(0), &Options::loops, &LoopOptions::max_blocks)},
      {"event.timestamps", "", "Accepted for Caliper's sake; events always have them", timeline,
       accept},
      {"cuda.activities", "", "The same as trace.cuda", timeline, ask(feature::gpu)},
      {"output.format", "FORMAT",
       "cali, json-split, json or csv for a profile; chrome, perfetto, otf2 or cali for a trace; "
       "json for advice and waits; json or csv for kernels",
       table_file | timeline | has_json | has_csv, set_format},
      {"flush.interval", "SECONDS", "Keep the file current during the run, in case it is killed",
       table_file | lossless | web_page,
       [](Settings& s, const std::string& value) { s.interval_ns = to_nanoseconds(value); }},
      {"time.inclusive", "", "Add the column 'time (inc)'; a trace always has it",
       table_file | timeline, show({"time"})},
      {"node.order", "", "The column 'Node order' of a .cali file (the default)", table_file,
       set_option(to_bool, &Options::with_node_order)},
      {"output.append", "", "Add to an existing file (the default); false replaces it", text,
       set(to_bool, &Settings::append)},
      {"print.metadata", "", "Print the run's metadata above the table", text,
       set_option(to_bool, &Options::layout, &Layout::with_metadata)},
      {"max_column_width", "N", "Cut longer names in the middle (default 48; 0 for no limit)", text,
       set_option(to_width, &Options::layout, &Layout::max_column_width)},
      {"min_share", "PERCENT", "Fold the rows with less of the time into one for each parent", text,
       set_min_share},
      {"order_by_time", "", "Longest rows first", region_table,
       set_option(to_bool, &Options::layout, &Layout::order_by_time)},
      {"order_as_visited", "", "Rows in the order first visited (the default)", region_table,
       accept},
      {"time.exclusive", "", "Exclusive time over several ranks; one rank always has it",
       region_table | table_file, show({"own_time"})},
      {"calc.inclusive", "", "Inclusive time is always shown; false adds time.exclusive",
       region_table, set_inclusive},
  };
}

/// With the options of the sources and the meters, each beside the others of its recipes.
std::vector<Option> all_options() {
  std::vector<Option> table = fixed_options();
  const auto add = [&](const Option& option) {
    const auto like =
        std::ranges::find(table.rbegin(), table.rend(), option.traits, &Option::traits);
    table.insert(like == table.rend() ? table.end() : like.base(), option);
  };
  std::ranges::for_each(caliper_options(), add);
  for (const model::Source& source : model::source_table) {
    if (source.rows.empty()) continue;
    const model::Features bit = model::feature_of(source.name);
    add({fmt::format("profile.{}", source.name), "", source.rows,
         bit == feature::gpu ? takes_gpu_rows : takes_other_rows, ask(bit), false, bit});
    add({fmt::format("trace.{}", source.name), "", source.rows, timeline, ask(bit)});
  }
  for (const metrics::Meter& meter : metrics::meters())
    add({std::string(meter.option), "", meter.help, of_regions, show({meter.metric.name})});
  return table;
}

}  // namespace

std::span<const Recipe> recipes() { return recipe_table; }

std::span<const Option> options() {
  static const auto* const table = new std::vector(all_options());  // reports refer to it at exit
  return *table;
}

std::optional<Encoding> encoding_named(std::string_view format) {
  const auto* found = std::ranges::find(format_table, format, &Format::name);
  return found != format_table.end() ? found->encoding : std::nullopt;
}

bool can_write(const Recipe& recipe, std::string_view format) {
  return recipe.has(std::ranges::find(format_table, format, &Format::name)->traits);
}

void settle_format(const Recipe& recipe, Settings& settings) {
  settings.extension = std::filesystem::path(recipe.default_output).extension();
  if (settings.extension == ".cali") settings.options.encoding = Encoding::cali;
  const bool names_cali =
      settings.output.ends_with(".cali") || settings.output.ends_with(".cali.gz");
  if (recipe.has(timeline) && settings.format.empty() && names_cali) settings.format = "cali";
  if (settings.format.empty()) return;
  const Format& format = *std::ranges::find(format_table, settings.format, &Format::name);
  if (recipe.has(text) && !can_write(recipe, format.name)) {
    throw ConfigError(fmt::format("{} cannot be written as {}, only as text or json{}", recipe.name,
                                  settings.format, recipe.has(has_csv) ? " or csv" : ""));
  }
  if (!can_write(recipe, format.name)) {
    throw ConfigError(
        fmt::format("{} cannot be written as {}; put output.format in the parentheses of the "
                    "recipe that it is for",
                    recipe.name, settings.format));
  }
  if (recipe.has(text)) {
    settings.options.instead_of_text = format.encoding;
    settings.append = settings.append && settings.metadata.contains("opts:output.append");
    return;
  }
  if (format.encoding) settings.options.encoding = *format.encoding;
  if (format.extension.empty()) return;
  settings.extension = format.extension;
  if (settings.output == recipe.default_output) {
    settings.output = std::filesystem::path(settings.output).replace_extension(format.extension);
  }
}

}  // namespace sonde::config
