// Applies the rules about a GPU to regions and functions, and gives each verdict its place.
#include <fmt/core.h>

#include <cmath>

#include "analysis/advice/gpu_rules.hpp"
#include "analysis/advice/places.hpp"
#include "analysis/call_sites.hpp"

namespace sonde::analysis {
namespace {

/// Judges the rows of one profile, and finds the calls to blame.
class Judge {
 public:
  Judge(const Profile& profile, const NameTest& skipped)
      : profile_(profile),
        tree_(profile.tree),
        skipped_(skipped),
        launched_(gpu_work_of(profile)),
        uses_(gpu_use_of(profile, launched_)),
        own_ns_(exclusive_ns(profile)),
        names_(tree_.frames(), advice_name_width) {
    launched_.for_each([&](PathId /*row*/, const std::vector<PathId>& paths) {
      for (const PathId work : paths)
        all_launches_[tree_.frame_id(work)] += profile.value(work, "launches");
    });
    for (const PathId row : tree_.rows()) {
      if (tree_.kind(row) == model::FrameKind::gpu_call) calls_.push_back(row);
    }
  }

  [[nodiscard]] Judged of_row(const Rule& rule, PathId row) const {
    const bool is_call = tree_.kind(row) == model::FrameKind::gpu_call;
    if (uses_.find(row) == nullptr ||
        (rule.rows != Rule::of_any && is_call != (rule.rows == Rule::of_calls)))
      return {};
    Judged verdict = rule.judge({profile_, row, launched_.get(row), uses_.get(row),
                                 static_cast<double>(own_ns_[row]), all_launches_, names_});
    if (!verdict || verdict->gain_ns < least_gain_ns) return {};
    Blame blame;
    for (auto call = std::ranges::lower_bound(calls_, row);
         call != calls_.end() && (*call == row || !is_call); ++call) {
      if (!is_within(tree_, *call, row)) continue;
      blame.add(place_of_call(*call), tree_[*call].name, rule.weight(uses_.get(*call)));
      if (rule.is_changed(uses_.get(*call)) > 0)
        verdict->remedy.calls.insert(
            model::Remedy::key_of(tree_[enclosing_row(tree_, *call)], tree_[*call]));
    }
    verdict->remedy.kind = rule.remedy;
    verdict->remedy.region = tree_[row].name;
    rule.weight == idling ? place_idle_time(row, blame, *verdict) : blame.settle(*verdict);
    return verdict;
  }

  /// Of the outermost function that has the fault, in a region that as a whole does not.
  [[nodiscard]] std::map<PathId, Verdict> of_functions(const Rule& rule) const {
    std::map<PathId, Verdict> found;
    std::vector<bool> is_told(tree_.size());
    for (PathId row = 0; row < tree_.size(); ++row) {
      if (!is_row(tree_.kind(row))) continue;
      is_told[row] = row != root_path && is_told[tree_.parent(row)];
      Judged verdict = is_told[row] ? std::nullopt : of_row(rule, row);
      if (!verdict) continue;
      is_told[row] = true;
      if (tree_.kind(row) == model::FrameKind::caller) found[row] = std::move(*verdict);
    }
    return found;
  }

 private:
  /// With the kernel that has most of the call's GPU time.
  [[nodiscard]] model::Place place_of_call(PathId call) const {
    model::Place place = place_of(tree_[call]);
    const std::vector<PathId>& work = launched_.get(call);
    const auto longest = std::ranges::max_element(
        work, {}, [&](PathId one) { return profile_.value(one, "gpu_time"); });
    if (longest != work.end() && tree_.kind(*longest) == model::FrameKind::kernel)
      place.kernel = names_[tree_[*longest]];
    return place;
  }

  /// Samples do not tell when they were taken. So a function is named only if it ran about as long
  /// as the GPU waited, or else is the launch that the GPU waited for.
  void place_idle_time(PathId row, const Blame& launches, Verdict& verdict) const {
    if (const auto late = launches.ranked(); !late.empty() && !late[0].place.function.empty()) {
      verdict.place = late[0].place;
      verdict.evidence +=
          fmt::format(" It waited longest for {} in {}.", late[0].what, place_text(verdict.place));
    }
    double nearest = std::log(2);
    for (const Blame::Share& function : sampled_functions(
             profile_, skipped_, [&](PathId at) { return is_within(tree_, at, row); })) {
      const double distance = std::abs(std::log(function.weight / verdict.gain_ns));
      if (distance < nearest) verdict.place = function.place;
      nearest = std::min(nearest, distance);
    }
  }

  const Profile& profile_;
  const CallTree& tree_;
  const NameTest& skipped_;
  GpuWork launched_;
  model::Column<GpuUse> uses_;
  std::vector<std::uint64_t> own_ns_;
  KernelNames names_;
  std::map<model::FrameId, double> all_launches_;
  std::vector<PathId> calls_;
};

}  // namespace

void apply_gpu_rules(const Profile& profile, const Profile* by_function, const NameTest& skipped,
                     Summary& summary) {
  const Judge judge(profile, skipped);
  std::optional<Judge> finer;
  if (by_function != nullptr) finer.emplace(*by_function, skipped);
  for (const Rule& rule : gpu_rules()) {
    if (rule.needs_gaps && !profile.caveats.knows_gpu_gaps) continue;
    apply(
        rule.name, profile.tree, [&](PathId row) { return judge.of_row(rule, row); }, summary);
    if (!finer || rule.rows != Rule::of_regions_and_functions) continue;
    const std::map<PathId, Verdict> found = finer->of_functions(rule);
    apply(
        rule.name, by_function->tree,
        [&](PathId row) { return found.contains(row) ? Judged(found.at(row)) : std::nullopt; },
        summary);
  }
}

}  // namespace sonde::analysis
