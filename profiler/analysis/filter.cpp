#include "analysis/filter.hpp"

namespace sonde::analysis {

Profile moved(const Profile& profile, CallTree tree, const std::vector<PathId>& places,
              const std::vector<bool>& stays) {
  Profile result{profile, {}, {}, {}};
  result.tree = std::move(tree);
  std::vector<PathId> merged(result.tree.size());
  for (PathId path = 0; path < places.size(); ++path) {
    if (!stays[path]) continue;
    ++merged[places[path]];
    for (const auto& [thread, ns] : profile.times.get(path))
      result.add_time(places[path], thread, ns);
    for (const model::Block& block : profile.blocks.get(path))
      result.blocks[places[path]].push_back(block);
  }
  for (const MetricId id : profile.measured()) {
    const model::Metric& metric = profile.metrics[id];
    profile.column(id).for_each([&](PathId path, model::Number value) {
      const bool is_passed_on = metric.combine == model::Combine::none
                                    ? stays[path] && merged[places[path]] == 1
                                    : stays[path] || metric.extent != model::Extent::visit;
      if (is_passed_on && places[path] != nowhere) result.add(places[path], id, value);
    });
  }
  result.time_callers();
  return result;
}

bool RowFilter::keeps(const model::Frame& frame, bool& in_branch) const {
  const auto passes = [&](const NameTest& test) { return test && test(frame.title()); };
  in_branch = in_branch || passes(include_branches);
  if ((model::feature_of(frame.source) & ~sources) != 0 || passes(exclude_regions)) return false;
  if (frame.is_mpi_call() && (passes(exclude_mpi) || (include_mpi && !passes(include_mpi))))
    return false;
  return in_branch || passes(include_regions) || (!include_regions && !include_branches);
}

Profile filtered(Profile profile, const RowFilter& filter) {
  const CallTree& all = profile.tree;
  std::vector<bool> stays(all.size(), true);
  std::vector<bool> in_branch(all.size());
  const auto is_caller = [&](PathId path) { return all.kind(path) == model::FrameKind::caller; };
  for (const PathId row : all.rows()) {
    bool is_in_branch = in_branch[all.parent(row)];
    stays[row] = !is_caller(row) && filter.keeps(all[row], is_in_branch);
    in_branch[row] = is_in_branch;
  }
  // A caller stays with the calls that it leads to.
  for (PathId path = all.size(); path-- > 1;) {
    if (stays[path] && is_caller(all.parent(path))) stays[all.parent(path)] = true;
  }
  if (std::ranges::count(stays, false) == 0) return profile;
  CallTree tree = all.without_paths();
  std::vector<PathId> places(all.size());
  for (PathId path = 1; path < all.size(); ++path) {
    places[path] = stays[path] ? tree.add(places[all.parent(path)], all.frame_id(path))
                               : places[enclosing_row(all, path)];
  }
  return moved(profile, std::move(tree), places, stays);
}

Profile group_by_frame(const Profile& profile, const std::function<bool(PathId)>& counts) {
  const CallTree& all = profile.tree;
  std::vector<PathId> paths;
  for (PathId path = 1; path < all.size(); ++path) {
    if (counts(path)) paths.push_back(path);
  }
  std::ranges::stable_sort(paths, is_listed_before, [&](PathId path) { return all[path]; });
  CallTree tree = all.without_paths();
  std::vector<PathId> places(all.size(), nowhere);
  std::vector<bool> stays(all.size());
  for (const PathId path : paths) {
    places[path] = tree.add(root_path, all.frame_id(path));
    stays[path] = true;
  }
  Profile flat = moved(profile, std::move(tree), places, stays);
  flat.times[root_path] = profile.times.get(root_path);
  return flat;
}

Profile with_frames(const Profile& profile, model::Frame (*replace)(const model::Frame&)) {
  return with_frames_at(profile, [&](PathId path) { return replace(profile.tree[path]); });
}

Profile with_frames_at(const Profile& profile,
                       const std::function<model::Frame(PathId)>& frame_at) {
  const CallTree& all = profile.tree;
  CallTree tree;
  std::vector<PathId> places(all.size());
  for (PathId path = 1; path < all.size(); ++path)
    places[path] = tree.add(places[all.parent(path)], frame_at(path));
  return moved(profile, std::move(tree), places, std::vector(all.size(), true));
}

}  // namespace sonde::analysis
