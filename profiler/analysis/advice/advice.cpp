#include "analysis/advice/advice.hpp"
#include "model/lacks.hpp"

namespace sonde::analysis {

using model::Finding;

void apply(const char* rule, const CallTree& tree,
           const std::function<std::optional<Verdict>(PathId)>& judge, Summary& summary) {
  std::vector<double> inside(tree.size());
  std::map<PathId, Verdict> named;
  for (PathId row = tree.size(); row-- > 0;) {
    if (!is_row(tree.kind(row))) continue;
    std::optional<Verdict> verdict = judge(row);
    if (verdict && verdict->gain_ns >= least_gain_ns && verdict->gain_ns > 2 * inside[row]) {
      inside[row] = verdict->gain_ns;
      named[row] = std::move(*verdict);
    }
    if (row > 0) inside[tree.parent(row)] += inside[row];
  }
  std::vector<bool> is_told(tree.size());
  for (PathId row = 0; row < tree.size() && !named.empty(); ++row) {
    is_told[row] = row > 0 && is_told[tree.parent(row)];
    if (is_told[row] || !named.contains(row)) continue;
    is_told[row] = true;
    const auto& [gain_ns, evidence, change, rank] = named[row];
    const std::string region = path_name(tree, row);
    summary.findings[{rule, region}] = {
        rule, region, evidence, change, gain_ns, rank.value_or(summary.rank), rank ? 0 : 1};
  }
}

Summary examine(const Profile& profile) {
  Summary summary(profile);
  const std::vector<PathId> places = summary.add_rows(profile);
  apply_host_rules(profile, summary);
  if (profile.caveats.has_gpu_times() && !model::lack::in(profile.metadata, model::lack::launches))
    apply_gpu_rules(profile, summary);
  if (profile.job_size > 1) add_rank_figures(profile, places, summary);
  return summary;
}

std::vector<Finding> findings_of(Summary summary, double least_share) {
  if (summary.ranks > 1) apply_rank_rules(summary);
  std::vector<Finding> findings;
  for (const auto& [key, finding] : summary.findings) {
    if (finding.gain_ns >= least_share * summary.find(root_path, "time")->max)
      findings.push_back(finding);
  }
  std::ranges::stable_sort(findings, std::greater{}, &Finding::gain_ns);
  return findings;
}

}  // namespace sonde::analysis
