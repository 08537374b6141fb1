// The rules about the threads and regions of one process.
#include <fmt/core.h>

#include "analysis/advice/places.hpp"
#include "analysis/teams.hpp"
#include "support/numbers.hpp"
#include "support/units.hpp"

namespace sonde::analysis {
namespace {

using support::as_time;

/// The waits of `team` are taken from each thread's time. A thread that is locked out has work to
/// do, and sharing the work better would not end its wait.
std::optional<Verdict> uneven(const auto& times, const Team& team, const char* change) {
  double sum = 0;
  double locked_out = 0;
  double longest = 0;
  std::pair<double, std::uint32_t> busiest;
  for (const auto& [thread, ns] : times) {
    const std::uint64_t waited = time_of(team.waiting, thread) + time_of(team.locked_out, thread);
    const auto work = static_cast<double>(ns - std::min(ns, waited));
    sum += work;
    locked_out += static_cast<double>(time_of(team.locked_out, thread));
    longest = std::max(longest, static_cast<double>(ns));
    busiest = std::max(busiest, {work, thread});
  }
  const double mean = sum / static_cast<double>(times.size());
  const double occupied = (sum + locked_out) / static_cast<double>(times.size());
  if (times.size() < 2 || busiest.first - occupied < 0.2 * longest) return {};
  return Verdict{longest - occupied,
                 fmt::format("Thread {} worked for {}, and the {} threads for {} on average.",
                             busiest.second, as_time(busiest.first), times.size(), as_time(mean)),
                 change};
}

std::optional<Verdict> distorted(const Profile& profile, PathId row, double clock_ns) {
  constexpr double bookkeeping_ns = 6;
  const double visits = profile.value(row, "visits");
  if (visits == 0 || !profile.tree[row].source.empty()) return {};
  const double cost = 2 * clock_ns + bookkeeping_ns;
  const double mean = static_cast<double>(profile.thread_ns(row)) / visits;
  if (mean > 10 * cost) return {};
  // Twice, because marks also keep the compiler and the processor from overlapping the visits.
  const double gain = 2 * cost * visits /
                      static_cast<double>(std::max<std::size_t>(profile.times.get(row).size(), 1));
  return Verdict{std::min(gain, static_cast<double>(profile.wall_ns(profile.tree.parent(row)))),
                 fmt::format("{:.0f} visits took {} each, and measuring one takes about {}.",
                             visits, as_time(mean), as_time(cost)),
                 "Mark the loop around it instead, with SONDE_ITERATION() for the count."};
}

}  // namespace

void apply_host_rules(const Profile& profile, const NameTest& skipped, Summary& summary) {
  const CallTree& tree = profile.tree;
  const model::Column<Team> teams = teams_of(profile);
  const auto threads = [&](PathId row) -> std::optional<Verdict> {
    if (tree.kind(row) == model::FrameKind::parallel) {
      return uneven(teams.get(row).total, teams.get(row),
                    "Share the iterations by their cost: schedule(dynamic) or schedule(guided), or "
                    "collapse nested loops.");
    }
    if (profile.times.get(tree.parent(row)).size() > 1 || !tree[row].source.empty()) return {};
    auto verdict =
        uneven(profile.times.get(row), {},
               "Give the threads equal work, or let them take it from a queue in small pieces.");
    if (!verdict || verdict->gain_ns < least_gain_ns) return {};
    const auto functions =
        sampled_functions(profile, skipped, [&](PathId at) { return is_within(tree, at, row); });
    if (!functions.empty()) verdict->place = functions[0].place;
    return verdict;
  };
  apply("thread-imbalance", tree, threads, summary);

  const auto clock = profile.metadata.find("sonde.clock_ns");
  if (clock == profile.metadata.end()) return;
  const double clock_ns = support::number_in<double>(clock->second).value_or(0);
  if (!(clock_ns > 0 && clock_ns < 1e6)) return;
  apply(
      "short-region", tree, [&](PathId row) { return distorted(profile, row, clock_ns); }, summary);
}

}  // namespace sonde::analysis
