#include "analysis/advice/advice.hpp"
#include "analysis/advice/kernel_rules.hpp"
#include "analysis/advice/places.hpp"
#include "analysis/call_sites.hpp"
#include "model/lacks.hpp"
#include "model/waits.hpp"

namespace sonde::analysis {

using model::Finding;

namespace {

/// In place of the rule, in the key of a finding that a replay of the teams does better.
constexpr const char* of_team = "team";

/// The path of a row, without callers. It is empty where it says no more than the place does.
std::string region_of(const CallTree& tree, PathId row, const model::Place& place) {
  if (tree.kind(row) == model::FrameKind::caller) row = enclosing_row(tree, row);
  CallTree rows;
  std::vector<PathId> steps;
  for (; row != root_path; row = enclosing_row(tree, row)) steps.push_back(row);
  bool is_annotated = false;
  for (; !steps.empty(); steps.pop_back()) {
    row = rows.add(row, tree[steps.back()]);
    is_annotated |=
        rows.kind(row) == model::FrameKind::region || rows.kind(row) == model::FrameKind::loop;
  }
  return row == root_path || (!is_annotated && !place.function.empty()) ? "" : path_name(rows, row);
}

/// Whether the fix of `wide` is that of `narrow` and more, and gains about the same.
bool adds_little(const Finding& wide, const Finding& narrow) {
  using Rules = std::pair<std::string_view, std::string_view>;
  constexpr std::array nested{
      Rules{"no-overlap", "pageable-copies"}, Rules{"no-overlap", "blocking-async-copies"},
      Rules{"no-overlap", "idle-gpu-in-exchange"}, Rules{"sync-after-launch", "idle-gpu"},
      Rules{"sync-after-launch", "idle-gpu-in-exchange"}};
  return wide.at_most_ns && narrow.at_most_ns && narrow.gain_ns > 0.8 * wide.gain_ns &&
         narrow.gain_ns <= 1.05 * wide.gain_ns &&
         std::ranges::count(nested, Rules{wide.rule, narrow.rule}) > 0;
}

}  // namespace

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
    auto [gain_ns, evidence, change, rank, place, remedy] = named[row];
    const model::Place site = place_of(tree[row]);
    if (place.function.empty())
      place = {site.function, site.file, site.line, site.offset, place.kernel};
    const std::string region = region_of(tree, row, place);
    // Ranks that differ in the heaviest site of a region still have one finding.
    const std::string key = path_name(tree, row) + '\n' + site.file + '\n' + place_text(site);
    const bool is_of_team = tree.kind(row) == model::FrameKind::parallel &&
                            rule == std::string_view("thread-imbalance");
    summary.findings[{is_of_team ? of_team : rule, key}] = {
        rule,         region, evidence, change, gain_ns, rank.value_or(summary.rank),
        rank ? 0 : 1, place,  {},       remedy};
  }
}

Summary examine(const Profile& measured, const NameTest& skipped) {
  const auto view = [&](Callers shown) {
    return has_callers(measured.tree) ? std::optional(with_callers(measured, shown, skipped))
                                      : std::nullopt;
  };
  const std::optional<Profile> by_site = view(Callers::sites);
  const Profile& profile = by_site ? *by_site : measured;
  Summary summary(profile);
  const std::vector<PathId> places = summary.add_rows(profile);
  add_hotspots(profile, places, skipped, summary);
  apply_host_rules(profile, skipped, summary);
  if (profile.caveats.has_gpu_times() &&
      !model::lack::in(profile.metadata, model::lack::launches)) {
    const std::optional<Profile> by_function = view(Callers::paths);
    apply_gpu_rules(profile, by_function ? &*by_function : nullptr, skipped, summary);
    apply_kernel_rules(measured, skipped, summary);
  }
  if (profile.job_size > 1) add_rank_figures(profile, places, summary);
  return summary;
}

std::vector<const Finding*> ranked_findings(const Summary& summary, double least_share) {
  std::vector<const Finding*> found;
  for (const auto& [key, one] : summary.findings) {
    if (one.gain_ns >= least_share * summary.find(root_path, "time")->max) found.push_back(&one);
  }
  std::ranges::stable_sort(found, std::greater{}, &Finding::gain_ns);
  return found;
}

std::vector<model::Remedy> remedies_of(const Summary& summary, double least_share) {
  std::vector<model::Remedy> remedies;
  for (const Finding* one : ranked_findings(summary, least_share)) {
    if (one->remedy.kind != model::Remedy::none) remedies.push_back(one->remedy);
  }
  return remedies;
}

std::vector<Finding> findings_of(Summary summary, double least_share) {
  // Totals are what is left where there is no replay, or where it misses much of MPI.
  const model::Waits* waits = summary.waits.get();
  const bool knows_ranks = waits != nullptr && waits->job.ranks == summary.ranks &&
                           10 * waits->job.unjoined_ns < summary.ranks * waits->run_ns();
  const bool knows_teams = waits != nullptr && waits->job.threads > 0;
  if (summary.ranks > 1 && !knows_ranks) apply_rank_rules(summary);
  std::vector<Finding> findings = waits != nullptr ? wait_findings(*waits) : std::vector<Finding>{};
  const std::ptrdiff_t replayed = std::ssize(findings);
  for (const auto& [key, finding] : summary.findings) {
    const auto is_predicted = [&, &bound = finding](const Finding& one) {
      return one.rule == bound.rule;
    };
    if (finding.rule == model::at_roof ||
        (key.first == of_team
             ? knows_teams
             : std::any_of(findings.begin(), findings.begin() + replayed, is_predicted)))
      continue;
    findings.push_back(finding);
    if (waits != nullptr) predict_gain(*waits, findings.back());
  }
  std::erase_if(findings, [&, all = findings](const Finding& one) {
    return one.gain_ns < least_share * summary.find(root_path, "time")->max ||
           std::ranges::any_of(all, [&](const Finding& other) { return adds_little(one, other); });
  });
  std::ranges::stable_sort(findings, std::greater{}, &Finding::gain_ns);
  return findings;
}

}  // namespace sonde::analysis
