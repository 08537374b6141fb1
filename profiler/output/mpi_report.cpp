// mpi-report: each MPI function, wherever it was called.
#include "analysis/figures.hpp"
#include "output/page.hpp"

namespace sonde::output {
namespace {

using enum Figure;

Sheet tabulate(const model::Profile& profile, const Layout& layout) {
  std::map<std::string, model::Row> calls;
  for (const model::Row& row : profile.rows) {
    if (row.kind != model::RowKind::mpi) continue;
    // The calls that the MPI library makes itself are in the time of the one that made them.
    if (profile.rows[row.parent].kind == model::RowKind::mpi) continue;
    model::Row& call = calls[row.name];
    call.visits += row.visits;
    model::add_to(call.ns_by_thread, row.ns_by_thread);
    model::add_to(call.uses, row.uses);
  }
  Sheet sheet(profile);
  model::Lines lines(sheet);
  for (const auto& [name, call] : calls) {
    const std::size_t entry = lines.at(0, model::Role::row, name);
    sheet.add(entry, visits, call.visits);
    sheet.add(entry, time, call.wall_ns());
    if (call.ns_by_thread.empty()) sheet.entries[entry].figures[time] = {};
    analysis::add_messages(call.uses, sheet, entry);
  }
  analysis::mark_lacking(sheet);
  if (layout.matrix) sheet.add_traffic(profile.traffic);
  return sheet;
}

std::string print(const Sheet& sheet, const Layout& layout) {
  Columns columns{
      column("Count (min)", visits, Over::min), column("Count (max)", visits, Over::max),
      column("Time (min)", time, Over::min),    column("Time (max)", time, Over::max),
      column("Time (avg)", time, Over::avg),    share("Time %", time, sheet.entries[0], time)};
  append_ranks(sheet, time, columns);
  append_optional(sheet, layout, sheet.ranks > 1, columns);
  return page(sheet, layout, tree_table(sheet, layout, "Function", columns, time),
              "No MPI call was measured.");
}

}  // namespace

const TextWriter mpi_report{tabulate, print};

}  // namespace sonde::output
