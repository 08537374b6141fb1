// What to fix. docs/advice.md gives each rule with its gain.
#pragma once

#include "analysis/filter.hpp"

namespace sonde::analysis {

/// What one rank can tell alone, and the figures that ranks are compared by once summaries are
/// merged.
Summary examine(const Profile& profile, const NameTest& skipped_callers = {});

/// Of a merged summary: the findings that are about `least_share` of the run or more, the largest
/// first.
std::vector<model::Finding> findings_of(Summary summary, double least_share);

/// Those of a summary whose gain is at least that share of the run, the largest first.
std::vector<const model::Finding*> ranked_findings(const Summary& summary, double least_share);

/// What a replay should try for those findings, the most promising first.
std::vector<model::Remedy> remedies_of(const Summary& summary, double least_share);

// What the rules share.

/// Less than this is never worth a word.
constexpr double least_gain_ns = 500'000;

/// What a rule says of one region.
struct Verdict {
  double gain_ns = 0;
  std::string evidence;
  std::string change;
  std::optional<int> rank = {};  ///< if it is not the summary's own
  model::Place place = {};       ///< by default, the site of the row
  model::Remedy remedy = {};
};

/// Applies a rule to the root and the rows of a tree, and adds its findings to the summary. A fault
/// shows in every region around it, so an outer one is named only if it has far more at stake than
/// the regions inside it, which it then stands for.
void apply(const char* rule, const CallTree& tree,
           const std::function<std::optional<Verdict>(PathId)>& judge, Summary& summary);

/// Some faults are patterns of calls, which a healthy part of the same region can hide. So the
/// rules about those are also applied to each function of `by_function`, which has callers, if it
/// is not null.
void apply_gpu_rules(const Profile& profile, const Profile* by_function, const NameTest& skipped,
                     Summary& summary);
void apply_host_rules(const Profile& profile, const NameTest& skipped, Summary& summary);

/// Adds what apply_rank_rules() compares. `places` are those of the profile's paths.
void add_rank_figures(const Profile& profile, const std::vector<PathId>& places, Summary& summary);
void apply_rank_rules(Summary& merged);

/// The findings of the fixes that have been replayed.
std::vector<model::Finding> wait_findings(const model::Waits& waits);
/// Gives a finding the gain of its remedy, if that has been replayed.
void predict_gain(const model::Waits& waits, model::Finding& finding);

}  // namespace sonde::analysis
