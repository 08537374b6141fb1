// The rules about the threads and regions of one process.
#include <fmt/core.h>

#include "analysis/advice/rules.hpp"
#include "analysis/teams.hpp"
#include "support/numbers.hpp"
#include "support/units.hpp"

namespace sonde::analysis {
namespace {

using model::Row;
using model::RowKind;
using support::as_time;

/// `waiting` is taken from each thread's time.
std::optional<Verdict> uneven(const ByThread& times, const ByThread& waiting, const char* change) {
  double sum = 0;
  double longest = 0;
  std::pair<double, std::uint32_t> busiest;
  for (const auto& [thread, ns] : times) {
    const auto work =
        static_cast<double>(ns - std::min(ns, waiting.contains(thread) ? waiting.at(thread) : 0));
    sum += work;
    longest = std::max(longest, static_cast<double>(ns));
    busiest = std::max(busiest, {work, thread});
  }
  const double mean = sum / static_cast<double>(times.size());
  if (times.size() < 2 || busiest.first - mean < 0.2 * longest) return {};
  return Verdict{longest - mean,
                 fmt::format("Thread {} worked for {}, and the {} threads for {} on average.",
                             busiest.second, as_time(busiest.first), times.size(), as_time(mean)),
                 change};
}

std::optional<Verdict> distorted(const Row& row, const Row& parent, double clock_ns) {
  constexpr double bookkeeping_ns = 6;
  if (model::source_of(row.kind) != 0 || row.visits == 0) return {};
  const double cost = 2 * clock_ns + bookkeeping_ns;
  const auto visits = static_cast<double>(row.visits);
  const double mean = static_cast<double>(row.thread_ns()) / visits;
  if (mean > 10 * cost) return {};
  // Twice, because marks also keep the compiler and the processor from overlapping the visits.
  const double gain =
      2 * cost * visits / static_cast<double>(std::max<std::size_t>(row.ns_by_thread.size(), 1));
  return Verdict{std::min(gain, static_cast<double>(parent.wall_ns())),
                 fmt::format("{} visits took {} each, and measuring one takes about {}.",
                             row.visits, as_time(mean), as_time(cost)),
                 "Mark the loop around it instead, with SONDE_ITERATION() for the count."};
}

}  // namespace

void apply_host_rules(const model::Profile& profile, model::Sheet& sheet) {
  const std::vector<Row>& rows = profile.rows;
  const std::vector<Team> teams = teams_of(rows);
  const auto threads = [&](std::size_t index) -> std::optional<Verdict> {
    const Row& row = rows[index];
    if (row.kind == RowKind::openmp) {
      return uneven(teams[index].total, teams[index].waiting,
                    "Share the iterations by their cost: schedule(dynamic) or schedule(guided), or "
                    "collapse nested loops.");
    }
    if (model::source_of(row.kind) != 0 || rows[row.parent].ns_by_thread.size() > 1) return {};
    return uneven(row.ns_by_thread, {},
                  "Give the threads equal work, or let them take it from a queue in small pieces.");
  };
  apply("thread-imbalance", rows.size(), threads, sheet);

  const auto clock = profile.metadata.find("sonde.clock_ns");
  if (clock == profile.metadata.end()) return;
  const double clock_ns = support::number_in<double>(clock->second).value_or(0);
  if (!(clock_ns > 0 && clock_ns < 1e6)) return;
  apply(
      "short-region", rows.size(),
      [&](std::size_t index) { return distorted(rows[index], rows[rows[index].parent], clock_ns); },
      sheet);
}

}  // namespace sonde::analysis
