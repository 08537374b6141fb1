// The rules that compare ranks. They read a merged sheet, so no rank needs the others' profiles.
#include <fmt/format.h>

#include "analysis/advice/rules.hpp"
#include "support/units.hpp"

namespace sonde::analysis {
namespace {

using enum model::Figure;
using model::Row;
using model::RowKind;
using model::Sheet;
using model::Spread;
using support::as_time;

/// A receive's time beyond what a slow network would need for its messages.
double waiting_ns(const Row& call) {
  constexpr double ns_per_message = 20'000;
  constexpr double ns_per_byte = 1;
  const bool is_probe = call.name == "MPI_Probe" || call.name == "MPI_Mprobe";
  if (!is_probe && !call.uses.contains(model::Use::received)) return 0;
  const model::Amounts messages =
      is_probe ? model::Amounts{call.visits, 0, {}} : call.uses.at(model::Use::received);
  return static_cast<double>(call.wall_ns()) -
         ns_per_message * static_cast<double>(messages.count) -
         ns_per_byte * static_cast<double>(messages.bytes);
}

std::optional<Verdict> uneven(const Sheet& sheet, std::size_t entry) {
  const Spread* working = sheet.entries[entry].find(work);
  if (working == nullptr) return {};
  const double mean = working->sum / sheet.ranks;
  // Ranks that are busy with other things meanwhile have no time to give.
  const model::Entry& root = sheet.entries[0];
  const double spare = root.find(time)->max - root.sum(work) / sheet.ranks;
  const bool has_mpi_rows = root.sum(work) < root.sum(time);
  if (working->max < 1.2 * mean) return {};
  return Verdict{has_mpi_rows ? std::min(working->max - mean, spare) : working->max - mean,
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
  if (waiting == nullptr || 2 * waiting->max < call.find(time)->max) return {};
  return Verdict{
      call.find(time)->max,
      fmt::format("Rank {} spent {} in {} beyond what its messages need to travel.{}",
                  waiting->max_rank, as_time(waiting->max), call.name,
                  senders_to(sheet, waiting->max_rank)),
      "Send as soon as the data is ready, and do other work between MPI_Irecv and the wait.",
      waiting->max_rank};
}

}  // namespace

void add_rank_figures(const model::Profile& profile, Sheet& sheet) {
  std::vector<std::uint64_t> in_mpi(profile.rows.size());
  for (std::size_t index = in_mpi.size(); index-- > 0;) {
    const Row& row = profile.rows[index];
    if (row.kind == RowKind::mpi) {
      in_mpi[index] = row.wall_ns();
      sheet.add(index, time, row.wall_ns());
      if (waiting_ns(row) > 0) sheet.add(index, wait, waiting_ns(row));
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
