#include "job/merge.hpp"

#include "job/tree.hpp"

namespace sonde::job {

std::optional<model::Summary> merge_summaries(Ranks& ranks, int root,
                                              std::optional<model::Summary> own) {
  return reduce(ranks, root, std::move(own), [](auto& summary, auto other) {
    if (!summary) {
      summary = std::move(other);
    } else if (other) {
      summary->merge(*other);
    }
  });
}

std::vector<model::Profile> gather_profiles(Ranks& ranks, int root,
                                            std::optional<model::Profile> own) {
  std::vector<model::Profile> all;
  if (own) all.push_back(std::move(*own));
  return reduce(ranks, root, std::move(all), [](auto& profiles, auto others) {
    std::ranges::move(others, std::back_inserter(profiles));
  });
}

}  // namespace sonde::job
