#include "analysis/advice/advice.hpp"

#include <span>

#include "analysis/advice/rules.hpp"
#include "analysis/tree.hpp"
#include "model/lacks.hpp"

namespace sonde::analysis {

using model::Finding;
using model::Sheet;

void apply(const char* rule, std::size_t rows,
           const std::function<std::optional<Verdict>(std::size_t)>& judge, Sheet& sheet) {
  std::vector<double> inside(rows);
  std::map<std::size_t, Verdict> named;
  for (std::size_t row = rows; row-- > 0;) {
    std::optional<Verdict> verdict = judge(row);
    if (verdict && verdict->gain_ns >= least_gain_ns && verdict->gain_ns > 2 * inside[row]) {
      inside[row] = verdict->gain_ns;
      named[row] = std::move(*verdict);
    }
    if (row > 0) inside[sheet.entries[row].parent] += inside[row];
  }
  std::vector<bool> is_told(rows);
  for (std::size_t row = 0; row < rows; ++row) {
    is_told[row] = row > 0 && is_told[sheet.entries[row].parent];
    if (is_told[row] || !named.contains(row)) continue;
    is_told[row] = true;
    const auto& [gain_ns, evidence, change, rank] = named[row];
    const std::string region = path_of(sheet, row);
    sheet.findings[{rule, region}] = {
        rule, region, evidence, change, gain_ns, rank.value_or(sheet.rank), rank ? 0 : 1};
  }
}

Sheet examine(const model::Profile& profile) {
  Sheet sheet(profile);
  for (const model::Row& row : std::span(profile.rows).subspan(1)) {
    sheet.entries.push_back(
        {row.parent, model::Role::row, row.kind, row.name, "", row.left_open, {}});
  }
  apply_host_rules(profile, sheet);
  if (profile.caveats.gpu_state == model::GpuState::measured &&
      !model::lack::in(profile.metadata, model::lack::launches))
    apply_gpu_rules(profile, sheet);
  if (profile.job_size > 1) add_rank_figures(profile, sheet);
  return sheet;
}

std::vector<Finding> findings_of(const Sheet& sheet, double least_share) {
  Sheet all = sheet;
  if (all.ranks > 1) apply_rank_rules(all);
  std::vector<Finding> findings;
  for (const auto& [key, finding] : all.findings) {
    if (finding.gain_ns >= least_share * all.entries[0].find(model::Figure::time)->max)
      findings.push_back(finding);
  }
  std::ranges::stable_sort(findings, std::greater{}, &Finding::gain_ns);
  return findings;
}

}  // namespace sonde::analysis
