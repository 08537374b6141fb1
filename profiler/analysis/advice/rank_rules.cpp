// The rules that compare ranks. They read a merged sheet, so no rank needs the others' profiles.
#include <fmt/format.h>

#include "analysis/advice/rules.hpp"
#include "analysis/tree.hpp"
#include "support/units.hpp"

namespace sonde::analysis {
namespace {

using enum model::Figure;
using model::Row;
using model::RowKind;
using model::Sheet;
using model::Spread;
using support::as_time;

bool only_receives(const std::string& call) {
  return call.ends_with("Recv") || call.ends_with("robe") || call == "MPI_Mrecv";
}

/// A call's time, and if the program spins on it, that of the loop around it.
std::uint64_t time_in(const Row& call, std::uint64_t parents_own_ns) {
  constexpr std::uint64_t tight_ns = 20'000;
  const bool spins = call.name.starts_with("MPI_Test") && call.visits >= 1000 &&
                     parents_own_ns < tight_ns * call.visits;
  return call.wall_ns() + (spins ? parents_own_ns : 0);
}

/// What a slow network would need for the messages of a call that receives. A wait may also be
/// completing sends, which are taken to be as many.
std::optional<double> travel_ns(const Row& call) {
  constexpr double ns_per_message = 20'000;
  constexpr double ns_per_byte = 1;
  const bool is_probe = call.name == "MPI_Probe" || call.name == "MPI_Mprobe";
  if (!is_probe && !call.uses.contains(model::Use::received)) return std::nullopt;
  const model::Amounts messages =
      is_probe ? model::Amounts{call.visits, 0, {}} : call.uses.at(model::Use::received);
  return (only_receives(call.name) ? 1 : 2) *
         (ns_per_message * static_cast<double>(messages.count) +
          ns_per_byte * static_cast<double>(messages.bytes));
}

std::optional<Verdict> uneven(const Sheet& sheet, std::size_t entry) {
  const Spread* working = sheet.entries[entry].find(work);
  if (working == nullptr || working->max < 1.2 * working->sum / sheet.ranks) return {};
  const double mean = working->sum / sheet.ranks;
  // Ranks that are busy with other things meanwhile have no time to give. Where MPI was not
  // measured, a region that some ranks lack is taken to be their share of such a division.
  const model::Entry& root = sheet.entries[0];
  const double spare =
      std::max(root.find(work)->max - root.sum(work) / sheet.ranks, root.sum(wait) / sheet.ranks);
  const bool is_unknown = root.find(wait) == nullptr && working->ranks == sheet.ranks;
  return Verdict{is_unknown ? working->max - mean : std::min(working->max - mean, spare),
                 fmt::format("Rank {} worked here for {}, and the {} ranks for {} on average.",
                             working->max_rank, as_time(working->max), sheet.ranks, as_time(mean)),
                 "Divide the work by its cost. If it is even already, look at that rank's node and "
                 "its binding to cores.",
                 working->max_rank};
}

std::string senders_to(const Sheet& sheet, int rank) {
  std::vector<int> senders;
  for (const auto& [ends, amounts] : sheet.traffic) {
    if (ends.second == rank) senders.push_back(ends.first);
  }
  if (senders.empty() || senders.size() > 6 || sheet.traffic.size() == Sheet::most_pairs) return "";
  return fmt::format(" Its messages come from rank{} {}.", senders.size() > 1 ? "s" : "",
                     fmt::join(senders, ", "));
}

std::optional<Verdict> late_sender(const Sheet& sheet, std::size_t index) {
  const model::Entry& call = sheet.entries[index];
  const Spread* waiting = call.find(wait);
  if (index == 0 || waiting == nullptr || 2 * waiting->max < call.find(time)->max) return {};
  return Verdict{
      call.find(time)->max,
      fmt::format("Rank {} spent {} in {} beyond what its messages need to travel.{}",
                  waiting->max_rank, as_time(waiting->max), call.name,
                  senders_to(sheet, waiting->max_rank)),
      only_receives(call.name)
          ? "Send as soon as the data is ready, and do other work between MPI_Irecv and the wait."
          : "Its peers are late. Have them send early and post their receives early, since a large "
            "send waits for its receive, and do other work before the wait.",
      waiting->max_rank};
}

}  // namespace

void add_rank_figures(const model::Profile& profile, Sheet& sheet) {
  const std::vector<std::uint64_t> own_ns = exclusive_ns(profile);
  std::vector<std::uint64_t> in_mpi(profile.rows.size());
  for (std::size_t index = in_mpi.size(); index-- > 0;) {
    const Row& row = profile.rows[index];
    if (row.kind == RowKind::mpi) {
      const std::uint64_t ns = in_mpi[index] = time_in(row, own_ns[row.parent]);
      sheet.add(index, time, ns);
      const double late =
          static_cast<double>(ns) - travel_ns(row).value_or(static_cast<double>(ns));
      if (late > 0) sheet.add(index, wait, late);
      if (!row.name.starts_with("MPI_Init") && row.name != "MPI_Finalize") sheet.add(0, wait, ns);
    } else if (row.kind != RowKind::cuda_api && row.kind != RowKind::openmp_wait) {
      sheet.add(index, work, row.wall_ns() - std::min(in_mpi[index], row.wall_ns()));
    }
    if (index > 0) in_mpi[row.parent] += in_mpi[index];
  }
  sheet.add_traffic(profile.traffic);
}

void apply_rank_rules(Sheet& merged) {
  const std::size_t rows = merged.entries.size();
  apply(
      "rank-imbalance", rows, [&](std::size_t entry) { return uneven(merged, entry); }, merged);
  apply(
      "late-sender", rows, [&](std::size_t entry) { return late_sender(merged, entry); }, merged);
}

}  // namespace sonde::analysis
