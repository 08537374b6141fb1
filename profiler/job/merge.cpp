#include "job/merge.hpp"

#include "job/tree.hpp"

namespace sonde::job {

std::optional<model::Sheet> merge_sheets(Ranks& ranks, int root, std::optional<model::Sheet> own) {
  return reduce(ranks, root, std::move(own), [](auto& sheet, auto other) {
    if (!sheet) {
      sheet = std::move(other);
    } else if (other) {
      sheet->merge(*other);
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
