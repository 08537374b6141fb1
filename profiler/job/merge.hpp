// Bringing the ranks' reports together. Every rank makes the same call; one with nothing to add
// passes nothing. `root` is the lowest rank that has something, and only its result is whole.
#pragma once

#include "job/tree.hpp"
#include "model/summary.hpp"

namespace sonde::job {

inline std::optional<model::Summary> merge_summaries(Ranks& ranks, int root,
                                                     std::optional<model::Summary> own) {
  return reduce(ranks, root, std::move(own), [](auto& summary, auto other) {
    if (summary && other) summary->merge(*other);
    if (!summary) summary = std::move(other);
  });
}

/// In the order of their ranks.
inline std::vector<model::Profile> gather_profiles(Ranks& ranks, int root,
                                                   std::optional<model::Profile> own) {
  std::vector<model::Profile> all;
  if (own) all.push_back(std::move(*own));
  return reduce(ranks, root, std::move(all), [](auto& profiles, auto others) {
    std::ranges::move(others, std::back_inserter(profiles));
  });
}

}  // namespace sonde::job
