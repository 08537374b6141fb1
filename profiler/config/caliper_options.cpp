// The options that choose Caliper's columns, with its titles.
#include "config/caliper_query.hpp"
#include "config/setters.hpp"
#include "model/figures.hpp"

namespace sonde::config {
namespace {

namespace figure = model::figure;
using model::Statistic;
using output::LoopOptions;
using output::Options;
using enum Statistic;

/// A column that has the same statistic of the readings and of the ranks.
struct Choice {
  const char* figure;
  Statistic statistic;
  const char* title;
  const char* title_of_job = title;
};

Apply choose(const std::vector<Choice>& choices) {
  return [=](Settings& settings, const std::string& value) {
    if (!to_bool(value)) return;
    auto& selections = settings.options.metrics.selections;
    for (const auto& [name, statistic, title, title_of_job] : choices) {
      selections.push_back({name, statistic, std::nullopt, title});
      selections.push_back({name, statistic, statistic, title_of_job});
    }
  };
}

void choose_loop_stats(Settings& settings, const std::string& value) {
  if (!to_bool(value)) return;
  settings.options.metrics.selections.push_back({"iterations", sum, std::nullopt, "Iterations"});
  settings.options.metrics.selections.push_back({"iterations", sum, max, "Iterations"});
  choose({{figure::iteration_time, min, "Time/iter (min)"},
          {figure::iteration_time, avg, "Time/iter (avg)"},
          {figure::iteration_time, max, "Time/iter (max)"}})(settings, value);
}

Apply choose_comm_stats() {
  return choose({{figure::sends, min, "Sends (min)"},
                 {figure::sends, max, "Sends (max)"},
                 {figure::sends, sum, "Sends (total)"},
                 {figure::receives, min, "Recvs (min)"},
                 {figure::receives, max, "Recvs (max)"},
                 {figure::receives, sum, "Recvs (total)"},
                 {figure::destinations, min, "Dst ranks (min)"},
                 {figure::destinations, max, "Dst ranks (max)"},
                 {figure::destinations, avg, "Dst ranks (avg)"},
                 {figure::origins, min, "Src ranks (min)"},
                 {figure::origins, max, "Src ranks (max)"},
                 {figure::origins, avg, "Src ranks (avg)"},
                 {figure::collectives, max, "Collectives (max)", "Coll (max)"},
                 {figure::sent_size, min, "Bytes sent (min)"},
                 {figure::sent_size, max, "Bytes sent (max)"},
                 {figure::sent_size, sum, "Bytes sent (total)"},
                 {figure::received_size, min, "Bytes recv (min)"},
                 {figure::received_size, max, "Bytes recv (max)"},
                 {figure::received_size, sum, "Bytes recv (total)"}});
}

Apply choose_io(bool with_read, bool with_written) {
  return [=](Settings& settings, const std::string& value) {
    const auto add = [&](const char* name, const std::string& verb) {
      auto& selections = settings.options.metrics.selections;
      selections.push_back({name, sum, std::nullopt, "Bytes " + verb});
      selections.push_back({name, sum, avg, "Avg " + verb});
      selections.push_back({name, sum, sum, "Total " + verb});
    };
    if (to_bool(value) && with_read) add(figure::bytes_read, "read");
    if (to_bool(value) && with_written) add(figure::bytes_written, "written");
  };
}

Apply choose_by_query(bool across_ranks) {
  return [=](Settings& settings, const std::string& value) {
    std::ranges::copy(selections_in(value, across_ranks),
                      std::back_inserter(settings.options.metrics.selections));
  };
}

Apply of_loops(auto parse, auto member) { return set_option(parse, &Options::loops, member); }

}  // namespace

std::vector<Option> caliper_options() {
  return {
      {"loop.stats", "", "Iterations of loops, and the shortest, mean and longest", of_regions,
       choose_loop_stats},
      {"comm.stats", "", "Messages, peers and bytes of each visit to a region", of_regions,
       choose_comm_stats()},
      {"io.bytes", "", "Bytes read and written by system calls", of_regions, choose_io(true, true)},
      {"io.bytes.read", "", "Only the bytes read", of_regions, choose_io(true, false)},
      {"io.bytes.written", "", "Only the bytes written", of_regions, choose_io(false, true)},
      {"local_query", "SELECT", "Columns of the program's values, as \"select max(NAME) as TITLE\"",
       of_regions, choose_by_query(false), true},
      {"cross_query", "SELECT", "The same over ranks, as \"select avg(max#NAME) as TITLE\"",
       of_regions, choose_by_query(true), true},
      {"openmp.times", "", "Time of work and of barriers (the default)", lists_threads,
       set_option(to_bool, &Options::teams, &output::TeamOptions::times)},
      {"openmp.efficiency", "", "Work % and Barrier % (the default)", lists_threads,
       set_option(to_bool, &Options::teams, &output::TeamOptions::shares)},
      {"time.variance", "", "The variance of each region's time over the ranks", spreads,
       set_option(to_bool, &Options::with_variance)},
      {"timeseries.time_interval", "SECONDS", "The length of a block (default 0.5)", spreads,
       of_loops(to_nanoseconds, &LoopOptions::block_ns)},
      {"timeseries.iteration_interval", "N", "Blocks of N iterations instead", spreads,
       of_loops(whole_from(1), &LoopOptions::block_iterations)},
      {"timeseries.target_loops", "NAMES", "These loops, and not the outermost ones", spreads,
       of_loops(to_name_test, &LoopOptions::targets)},
  };
}

}  // namespace sonde::config
