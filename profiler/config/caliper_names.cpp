#include "config/caliper_names.hpp"

#include <algorithm>
#include <array>

namespace sonde::config {
namespace {

constexpr std::string_view rocm = "it is for AMD's GPUs";
constexpr std::string_view counters = "it needs the processor's hardware counters";
constexpr std::string_view umpire = "it is for Umpire's allocators";
constexpr std::string_view memory = "mem.highwatermark has the resident memory";
constexpr std::string_view io = "io.bytes has the bytes of each region";
constexpr std::string_view threads = "openmp-report(show_threads) has each thread";

constexpr auto lacked = std::to_array<LackedWord>({
    // Recipes
    {"rocm-activity-profile", rocm},
    {"rocm-activity-report", rocm},
    {"roctx", rocm},
    {"spot-v1", "spot writes the present format"},
    {"spot.timeseries", "write spot(timeseries)"},
    {"load", "only CALI_CONFIG, SONDE_CONFIG and Caliper's ConfigManager read such a file"},
    // Options
    {"adiak.import_categories", "values of every category are kept"},
    {"alloc.stats", memory},
    {"async_events", "Sonde has no asynchronous events"},
    {"io.read.bandwidth", io},
    {"io.write.bandwidth", io},
    {"level", "regions of every level are kept; include_regions chooses them by name"},
    {"main_thread_only", "all threads are measured, and their times are kept apart"},
    {"mem.bandwidth", counters},
    {"mem.pages", memory},
    {"mem.read.bandwidth", counters},
    {"mem.write.bandwidth", counters},
    {"memcpy", rocm},
    {"openmp.threads", threads},
    {"papi.counters", counters},
    {"papi.topdown.all", counters},
    {"papi.topdown.toplevel", counters},
    {"perf.topdown.all", counters},
    {"perf.topdown.toplevel", counters},
    {"profile.hip", rocm},
    {"rocm.activities", rocm},
    {"rocm.activity.stats", rocm},
    {"rocm.alloc.stats", rocm},
    {"rocm.counters", rocm},
    {"rocm.gputime", rocm},
    {"sample.threads", "all threads are sampled"},
    {"show_thread_type", threads},
    {"timeseries.metrics", "a time series has the iterations and their time"},
    {"topdown-counters.all", counters},
    {"topdown-counters.toplevel", counters},
    {"topdown.all", counters},
    {"topdown.toplevel", counters},
    {"trace.io", io},
    {"umpire.allocators", umpire},
    {"umpire.filter", umpire},
    {"umpire.totals", umpire},
});

struct FormerName {
  std::string_view name;
  std::string_view present;
  std::string_view option{};  ///< that a recipe then has
};

constexpr auto former_names = std::to_array<FormerName>({
    {"callpath-sample-report", "sample-report", "callpath"},
    {"cuda-activity", "cuda-activity-report"},
    {"hatchet-sample-profile", "sample-profile"},
    {"nvprof", "nvtx"},
    {"lookup.module", "source.module"},
    {"lookup.sourceloc", "source.location"},
    {"sample.callpath", "callpath"},
});

}  // namespace

std::span<const LackedWord> lacked_words() { return lacked; }

Item renamed(Item item) {
  const auto* former = std::ranges::find(former_names, item.name, &FormerName::name);
  if (former == former_names.end()) return item;
  item.name = former->present;
  if (former->option.empty() || (item.value && !item.in_parentheses)) return item;
  return {item.name, item.value.value_or("") + ',' + std::string(former->option), true};
}

}  // namespace sonde::config
