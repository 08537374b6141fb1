// Views of a profile with some paths taken out, or merged.
#pragma once

#include <functional>

#include "analysis/tree.hpp"

namespace sonde::analysis {

using NameTest = std::function<bool(std::string_view)>;

/// A row stays if it is not excluded and, when there is any inclusion, is included by one.
struct RowFilter {
  NameTest include_regions;   ///< includes rows by name
  NameTest include_branches;  ///< includes rows by name, with everything below them
  NameTest exclude_regions;
  model::Features sources = ~model::Features{0};  ///< the rows of other sources are excluded
  NameTest include_mpi;                           ///< if given, other MPI calls are excluded
  NameTest exclude_mpi;

  /// `in_branch` says whether the parent is in an included branch, and then whether this row is.
  [[nodiscard]] bool keeps(const model::Frame& frame, bool& in_branch) const;
};

/// The time and all other figures of a removed row fall to the nearest row above it that stays, and
/// so do its children; rows that thereby come to share a path are merged.
Profile filtered(Profile profile, const RowFilter& filter);

constexpr PathId nowhere = std::numeric_limits<PathId>::max();

/// Moves the values of each path to its place in `tree`, which may be `nowhere`. A path that does
/// not stay passes on only what it did itself.
Profile moved(const Profile& profile, CallTree tree, const std::vector<PathId>& places,
              const std::vector<bool>& stays);

/// A flat profile of the paths that `counts` accepts: one path below the root for each frame, in
/// the order of is_listed_before().
Profile group_by_frame(const Profile& profile, const std::function<bool(PathId)>& counts);

/// With another frame in the place of each. Paths that thereby become alike are merged.
Profile with_frames(const Profile& profile, model::Frame (*replace)(const model::Frame&));
/// The same, where the new frame depends on the whole path.
Profile with_frames_at(const Profile& profile,
                       const std::function<model::Frame(model::PathId)>& frame_at);

}  // namespace sonde::analysis
