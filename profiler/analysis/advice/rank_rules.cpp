// The rules that compare ranks. They read a merged summary, so no rank needs the others' profiles.
#include <fmt/format.h>

#include "analysis/advice/places.hpp"
#include "analysis/call_sites.hpp"
#include "support/units.hpp"

namespace sonde::analysis {
namespace {

using model::FrameKind;
using support::as_time;
namespace role = model::role;

/// A call's time, and if the program spins on it, that of the loop around it.
std::uint64_t time_in(const Profile& profile, PathId call, std::uint64_t parents_own_ns) {
  constexpr std::uint64_t tight_ns = 20'000;
  const std::uint64_t visits = profile.whole(call, "visits");
  const bool spins =
      profile.tree[call].has(role::poll) && visits >= 1000 && parents_own_ns < tight_ns * visits;
  return profile.wall_ns(call) + (spins ? parents_own_ns : 0);
}

/// What a slow network would need for the messages of a call that receives. A wait may also be
/// completing sends, which are taken to be as many.
std::optional<double> travel_ns(const Profile& profile, PathId call) {
  constexpr double ns_per_message = 20'000;
  constexpr double ns_per_byte = 1;
  const model::Frame frame = profile.tree[call];
  if (frame.has(role::probe)) return ns_per_message * profile.value(call, "visits");
  constexpr MetricId received = "received";
  if (!profile.has(call, received)) return std::nullopt;
  return (frame.has(role::receive) ? 1 : 2) * (ns_per_message * profile.value(call, received) +
                                               ns_per_byte * profile.value(call, received.bytes()));
}

/// Names the sampled line at which the slow rank is most above the mean, or else where the others
/// wait.
void place_imbalance(const Summary& summary, PathId row, Verdict& verdict) {
  const CallTree& tree = summary.tree;
  Blame functions;
  Blame lines;
  Blame waits;
  for (PathId path = row + 1; path < tree.size(); ++path) {
    const model::Frame frame = tree[path];
    const auto time = summary.find(
        path, frame.kind == FrameKind::function ? MetricId("sample_time") : "own_time");
    if (!time || frame.has(role::initialise) || !is_within(tree, path, row)) continue;
    const double excess = time->max - time->sum / summary.ranks;
    if (frame.is_mpi_call() && time->max_rank != verdict.rank)
      waits.add(place_of(frame), frame.name, excess);
    if (frame.kind == FrameKind::function && time->max_rank == verdict.rank)
      (tree.kind(tree.parent(path)) == FrameKind::function ? lines : functions)
          .add(place_of(frame), "", excess);
  }
  if (const auto calls = waits.ranked(); !calls.empty() && !calls[0].place.function.empty()) {
    verdict.place = calls[0].place;
    verdict.evidence +=
        fmt::format(" The others wait most at {} in {}.", calls[0].what, place_text(verdict.place));
  }
  const auto ranked = functions.ranked();
  if (ranked.empty() || 4 * ranked[0].weight < verdict.gain_ns) return;
  const auto hottest = lines.ranked();
  const auto line =
      std::ranges::find(hottest, ranked[0].place.function,
                        [](const Blame::Share& share) { return share.place.function; });
  verdict.place = line != hottest.end() ? line->place : ranked[0].place;
  verdict.evidence += fmt::format(" Samples put {} of the difference in {}.",
                                  as_time(ranked[0].weight), verdict.place.function);
}

std::optional<Verdict> uneven(const Summary& summary, PathId row) {
  const auto working = summary.find(row, "work");
  if (!working || working->max < 1.2 * working->sum / summary.ranks) return {};
  const double mean = working->sum / summary.ranks;
  // Ranks that are busy with other things meanwhile have no time to give. Where MPI was not
  // measured, a region that some ranks lack is taken to be their share of such a division.
  const model::RankStats all_work = *summary.find(root_path, "work");
  const double spare = std::max(all_work.max - all_work.sum / summary.ranks,
                                summary.sum(root_path, "wait") / summary.ranks);
  const bool is_unknown = !summary.find(root_path, "wait") && working->ranks == summary.ranks;
  Verdict verdict{
      is_unknown ? working->max - mean : std::min(working->max - mean, spare),
      fmt::format("Rank {} worked {}for {}, and the {} ranks for {} on average.", working->max_rank,
                  row == root_path ? "" : "here ", as_time(working->max), summary.ranks,
                  as_time(mean)),
      "Divide the work by its cost. If it is even already, look at that rank's node and "
      "its binding to cores.",
      working->max_rank};
  if (verdict.gain_ns >= std::max(least_gain_ns, all_work.max / 1000))
    place_imbalance(summary, row, verdict);
  return verdict;
}

std::string senders_to(const Summary& summary, int rank) {
  std::vector<int> senders;
  for (const auto& [ends, amounts] : summary.traffic) {
    if (ends.second == rank) senders.push_back(ends.first);
  }
  if (senders.empty() || senders.size() > 6 || summary.traffic.size() == Summary::most_pairs)
    return "";
  return fmt::format(" Its messages come from rank{} {}.", senders.size() > 1 ? "s" : "",
                     fmt::join(senders, ", "));
}

std::optional<Verdict> late_sender(const Summary& summary, PathId row) {
  const auto waiting = summary.find(row, "wait");
  if (row == root_path || !waiting || 2 * waiting->max < summary.find(row, "time")->max) return {};
  const model::Frame call = summary.tree[row];
  return Verdict{
      summary.find(row, "time")->max,
      fmt::format("Rank {} spent {} in {} beyond what its messages need to travel.{}",
                  waiting->max_rank, as_time(waiting->max), call.name,
                  senders_to(summary, waiting->max_rank)),
      call.has(role::receive)
          ? "Send as soon as the data is ready, and do other work between MPI_Irecv and the wait."
          : "Its peers are late. Have them send early and post their receives early, since a large "
            "send waits for its receive, and do other work before the wait.",
      waiting->max_rank};
}

}  // namespace

void add_rank_figures(const Profile& profile, const std::vector<PathId>& places, Summary& summary) {
  const CallTree& tree = profile.tree;
  std::vector<std::uint64_t> own_ns = exclusive_ns(profile);
  std::vector<std::uint64_t> in_mpi(tree.size());
  for (PathId row = tree.size(); row-- > 0;) {
    const model::Frame frame = tree[row];
    if (frame.is_mpi_call()) {
      const std::uint64_t ns = in_mpi[row] = time_in(profile, row, own_ns[tree.parent(row)]);
      if (ns > profile.wall_ns(row)) own_ns[tree.parent(row)] = 0;  // it counts for one site only
      summary.add(places[row], "time", ns);
      const double late =
          static_cast<double>(ns) - travel_ns(profile, row).value_or(static_cast<double>(ns));
      if (late > 0) summary.add(places[row], "wait", late);
      if (!frame.has(role::initialise)) summary.add(root_path, "wait", ns);
    } else if (is_row(frame.kind) && frame.kind != FrameKind::gpu_call &&
               frame.kind != FrameKind::barrier) {
      const std::uint64_t ns = profile.wall_ns(row);
      summary.add(places[row], "work", ns - std::min(in_mpi[row], ns));
    }
    if (row > 0) in_mpi[tree.parent(row)] += in_mpi[row];
  }
  summary.add_traffic(profile.traffic);
}

void apply_rank_rules(Summary& merged) {
  apply(
      "rank-imbalance", merged.tree, [&](PathId row) { return uneven(merged, row); }, merged);
  apply(
      "late-sender", merged.tree, [&](PathId row) { return late_sender(merged, row); }, merged);
}

}  // namespace sonde::analysis
