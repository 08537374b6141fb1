// Views of a profile with some rows taken out.
#pragma once

#include <functional>
#include <optional>
#include <string_view>

#include "model/profile.hpp"

namespace sonde::analysis {

using NameTest = std::function<bool(std::string_view)>;

/// A row stays if it is not excluded and, when there is any inclusion, is included by one.
struct RowFilter {
  NameTest include_regions;   ///< includes rows by name
  NameTest include_branches;  ///< includes rows by name, with everything below them
  NameTest exclude_regions;
  model::Needs sources = ~0U;  ///< the rows of other sources are excluded
  NameTest include_mpi;        ///< if given, other MPI calls are excluded
  NameTest exclude_mpi;

  /// `in_branch` says whether the parent is in an included branch, and then whether this row is.
  [[nodiscard]] bool keeps(model::RowKind kind, std::string_view name, bool& in_branch) const;
};

/// The time and all other figures of a removed row fall to the nearest row above it that stays, and
/// so do its children; rows that thereby come to share a path are merged.
model::Profile filtered(const model::Profile& profile, const RowFilter& filter);

}  // namespace sonde::analysis
