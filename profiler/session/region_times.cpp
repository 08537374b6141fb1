// Times of regions that the program reads by itself, through Caliper's RegionProfile.
#include "analysis/filter.hpp"
#include "session/manager.hpp"

struct sonde_detail_times {
  sonde::core::Recording recording;
  bool is_running = false;
};

using sonde::core::Process;
using sonde::session::serialised;

sonde_detail_times* sonde_detail_times_create(void) {
  sonde_detail_times* created = nullptr;
  serialised([&] { created = new sonde_detail_times; });
  return created;
}

void sonde_detail_times_run(sonde_detail_times* times, int is_running) {
  if (times == nullptr) return;
  serialised([&] {
    if (is_running != 0) {
      Process::follow(0);
      Process::get().start(times->recording);
    } else {
      Process::get().stop(times->recording, false);
    }
    times->is_running = is_running != 0;
  });
}

void sonde_detail_times_clear(sonde_detail_times* times) {
  if (times == nullptr) return;
  serialised([&] {
    Process::get().stop(times->recording, false);
    times->recording = {};
    if (times->is_running) Process::get().start(times->recording);
  });
}

void sonde_detail_times_read(sonde_detail_times* times, sonde_detail_time_visitor* visit,
                             void* context) {
  using namespace sonde;
  if (times == nullptr) return;
  std::optional<model::Profile> profile;
  serialised([&] {
    Process& process = Process::get();
    process.update();
    analysis::RowFilter only_the_programs;
    only_the_programs.sources = 0;
    profile = analysis::filtered(
        times->recording.profile(process.paths(), process.metrics(), 0, [](auto& /*builder*/) {}),
        only_the_programs);
  });
  if (!profile) return;
  core::guarded([&] {
    const std::vector<std::uint64_t> exclusive = analysis::exclusive_ns(*profile);
    const auto seconds = [](std::uint64_t ns) { return static_cast<double>(ns) / 1e9; };
    std::uint64_t in_regions = 0;
    for (const model::PathId row : profile->tree.rows()) {
      if (profile->tree.parent(row) == model::root_path) in_regions += profile->wall_ns(row);
      visit(context, std::string(profile->tree[row].name).c_str(), seconds(exclusive[row]),
            seconds(profile->wall_ns(row)));
    }
    const std::uint64_t whole = profile->wall_ns(model::root_path);
    visit(context, nullptr, seconds(whole - std::min(whole, in_regions)), seconds(whole));
  });
}

void sonde_detail_times_destroy(sonde_detail_times* times) {
  if (times == nullptr) return;
  serialised([&] {
    Process::get().stop(times->recording, false);
    delete times;
  });
}
