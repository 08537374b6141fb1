// openmp-report: how the threads of parallel regions divide their time between work and waiting.
#include "analysis/teams.hpp"
#include "output/page.hpp"

namespace sonde::output {
namespace {

using enum Figure;
using analysis::Team;
using model::RowKind;

void add_team(const Team& team, Sheet& sheet, std::size_t entry) {
  model::Range working;
  std::uint64_t longest = 0;
  for (const auto& [thread, ns] : team.total) {
    const std::uint64_t waited =
        team.waiting.contains(thread) ? std::min(team.waiting.at(thread), ns) : 0;
    sheet.add(entry, thread_time, ns);
    sheet.add(entry, work, ns - waited);
    sheet.add(entry, wait, waited);
    working.merge({ns - waited, ns - waited});
    longest = std::max(longest, ns);
  }
  sheet.add(entry, time, longest);
  sheet.add(entry, threads, team.total.size());
  sheet.add(entry, least_work, working.least);
  sheet.add(entry, most_work, working.most);
}

Sheet tabulate(const model::Profile& profile, const Layout& layout) {
  const std::vector<Team> teams = analysis::teams_of(profile.rows);
  Sheet sheet(profile);
  model::Lines lines(sheet);
  std::vector<bool> has_children(profile.rows.size());
  for (const model::Row& row : profile.rows) has_children[row.parent] = true;
  std::vector<std::size_t> entries(profile.rows.size());
  for (std::size_t index = 1; index < profile.rows.size(); ++index) {
    const model::Row& row = profile.rows[index];
    const bool is_only_waiting = row.kind == RowKind::openmp_wait && !has_children[index];
    if (teams[index].total.empty() || is_only_waiting) continue;
    entries[index] = lines.at(entries[row.parent], model::Role::row, row.name, "", row.kind);
    add_team(teams[index], sheet, entries[index]);
    if (!layout.threads || row.kind != RowKind::openmp) continue;
    for (const auto& [thread, ns] : teams[index].total) {
      const std::string name = "thread " + std::to_string(thread);
      add_team({{{thread, ns}}, teams[index].waiting}, sheet,
               lines.at(entries[index], model::Role::part, name));
    }
  }
  return sheet;
}

std::string print(const Sheet& sheet, const Layout& layout) {
  Columns columns{column("#Threads", threads, Over::max)};
  const std::string suffix = sheet.ranks > 1 ? " (avg)" : "";
  if (sheet.ranks > 1) columns.push_back(column("Time (thread) (min)", time, Over::min));
  columns.push_back(column("Time (thread)" + suffix, time, Over::avg));
  if (sheet.ranks > 1) columns.push_back(column("Time (thread) (max)", time, Over::max));
  columns.insert(
      columns.end(),
      {column("Time (total)" + suffix, thread_time, Over::avg),
       column("Time (work)" + suffix, work, Over::avg),
       column("Time (barrier)" + suffix, wait, Over::avg), percent("Work %", work, thread_time),
       percent("Barrier %", wait, thread_time), column("Min work/thread", least_work, Over::min),
       column("Max work/thread", most_work, Over::max)});
  append_ranks(sheet, time, columns);
  return page(sheet, layout, tree_table(sheet, layout, "Path", columns),
              "No parallel region was measured.");
}

}  // namespace

const TextWriter openmp_report{tabulate, print};

}  // namespace sonde::output
