// The two clocks of samples. One run can serve reports of both, and each report sees only its own.
#pragma once

#include "analysis/filter.hpp"
#include "model/sample_clock.hpp"

namespace sonde::analysis {

/// A profile of both clocks becomes one of the clock that is asked for. Any other keeps its clock.
inline Profile with_sample_clock(Profile profile, bool is_wall_clock) {
  namespace clock = model::sample_clock;
  if (clock::of(profile) != clock::both) {
    if (is_wall_clock && clock::of(profile) == clock::cpu && !profile.caveats.has_failed("samples"))
      profile.caveats["Blocked time"] = {model::SourceStatus::absent,
                                         "this profile was saved without sample.clock=wall"};
    return profile;
  }
  profile.metadata[clock::key] = is_wall_clock ? clock::wall : clock::cpu;
  if (is_wall_clock)
    model::add_to(profile.caveats["samples"].omissions, profile.caveats[clock::off_cpu].omissions);
  profile.caveats.sources.erase(clock::off_cpu);

  const CallTree& all = profile.tree;
  CallTree tree;
  std::vector<PathId> places(all.size());
  std::vector<bool> stays(all.size(), true);
  for (PathId path = 1; path < all.size(); ++path) {
    const PathId above = places[all.parent(path)];
    model::Frame frame = all[path];
    const bool is_off_cpu =
        frame.kind == model::FrameKind::thread && frame.detail == clock::off_cpu;
    if (is_off_cpu) frame.detail = {};
    stays[path] = above != nowhere && (is_wall_clock || !is_off_cpu);
    places[path] = stays[path] ? tree.add(above, frame) : nowhere;
  }
  return moved(profile, std::move(tree), places, stays);
}

}  // namespace sonde::analysis
