// Bringing the ranks' reports together. Every rank makes the same call; one with nothing to add
// passes nothing. `root` is the lowest rank that has something, and only its result is whole.
#pragma once

#include "model/ranks.hpp"
#include "model/summary.hpp"

namespace sonde::job {

std::optional<model::Summary> merge_summaries(model::Ranks& ranks, int root,
                                              std::optional<model::Summary> own);

/// In the order of their ranks.
std::vector<model::Profile> gather_profiles(model::Ranks& ranks, int root,
                                            std::optional<model::Profile> own);

}  // namespace sonde::job
