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
  bool keep_cuda_api = true;
};

/// The time and GPU work of a removed row fall to the nearest row above it that stays, and so do
/// its children; rows that thereby come to share a path are merged.
model::Profile filtered(const model::Profile& profile, const RowFilter& filter);

}  // namespace sonde::analysis
