// What holds for any profile, tried on random ones with fixed seeds.
#include <random>

#include "input/saved.hpp"
#include "tests/unit/helpers.hpp"
#include "tests/unit/profiles.hpp"

namespace {

using namespace sonde;
using model::PathId;
using model::Profile;

constexpr unsigned seeds = 100;

class Maker {
 public:
  explicit Maker(unsigned seed) : random_(seed) {
    for (std::string& name : names_) {
      constexpr std::string_view awkward = "ab /\\\",='-@%<\xc3\xa9\xff";
      for (std::uint64_t length = 1 + below(6); length > 0; --length)
        name += awkward[below(awkward.size())];
    }
  }

  std::uint64_t below(std::uint64_t limit) { return random_() % limit; }

  /// The ranks share some of their paths.
  std::vector<Profile> job() {
    std::vector<Profile> ranks(1 + below(6));
    for (int rank = 0; Profile & profile : ranks) {
      profile.rank = rank++;
      profile.job_size = static_cast<int>(ranks.size());
      profile.metadata["k" + names_[0]] = names_[1];
      for (std::uint64_t tries = 1 + below(20); tries > 0; --tries) {
        const auto parent = static_cast<PathId>(below(profile.tree.size()));
        profile.add(profile.tree.add(parent, {.name = names_[below(names_.size())]}), "visits",
                    1 + below(1000));
      }
      for (PathId row = profile.tree.size(); row-- > 0;) {
        profile.add_time(row, 0, 1 + below(std::uint64_t{1} << (1 + below(40))));
        if (row > 0) profile.add_time(profile.tree.parent(row), 0, profile.wall_ns(row));
      }
    }
    return ranks;
  }

  void shuffle(std::vector<Profile>& ranks) { std::ranges::shuffle(ranks, random_); }

 private:
  std::mt19937_64 random_;
  std::array<std::string, 4> names_;
};

using Path = std::vector<std::string>;

Path path_of(const model::CallTree& tree, PathId row) {
  Path path;
  for (; row > 0; row = tree.parent(row)) path.emplace_back(tree[row].name);
  return path;
}

auto figures_of(const std::vector<Profile>& ranks) {
  std::map<std::pair<int, Path>, std::pair<std::uint64_t, std::uint64_t>> figures;
  for (const Profile& profile : ranks) {
    for (const PathId row : profile.tree.rows())
      figures[{profile.rank, path_of(profile.tree, row)}] = {profile.wall_ns(row),
                                                             profile.whole(row, "visits")};
  }
  return figures;
}

TEST(Property, EveryFormatGivesBackTheTimesAndCalls) {
  using enum output::Encoding;
  for (unsigned seed = 0; seed < seeds; ++seed) {
    const std::vector<Profile> job = Maker(seed).job();
    EXPECT_EQ(figures_of(input::parse(saved(job)).profiles), figures_of(job)) << seed;
    EXPECT_EQ(saved(input::parse(saved(job)).profiles), saved(job)) << seed;
    for (const auto encoding : {json_split, json, cali, csv}) {
      const std::string file =
          output::region_profile.write(job, {.metrics = {{"visits"}}, .encoding = encoding});
      EXPECT_EQ(figures_of(input::parse(file).profiles), figures_of(job)) << seed << file;
    }
  }
}

TEST(Property, ExclusiveTimesSumToInclusiveOnes) {
  for (unsigned seed = 0; seed < seeds; ++seed) {
    const Profile profile = Maker(seed).job()[0];
    const model::Summary summary = output::runtime_report.tabulate(profile, {});
    std::vector<double> sums(summary.tree.size());
    for (PathId row = summary.tree.size(); row-- > 1;) {
      sums[summary.tree.parent(row)] += sums[row] += summary.sum(row, "own_time");
      EXPECT_EQ(sums[row], static_cast<double>(profile.wall_ns(row))) << seed;
    }
  }
}

/// But for the order of the rows, which is that of the ranks.
TEST(Property, MergingIsIndependentOfOrderAndGrouping) {
  for (unsigned seed = 0; seed < seeds; ++seed) {
    Maker maker(seed);
    std::vector<Profile> job = maker.job();
    const model::Summary in_order = output::runtime_report.merged(job, {});
    maker.shuffle(job);
    const std::size_t cut = 1 + maker.below(job.size());
    model::Summary grouped = output::runtime_report.merged(std::span(job).first(cut), {});
    if (cut < job.size())
      grouped.merge(output::runtime_report.merged(std::span(job).subspan(cut), {}));
    EXPECT_EQ(values_of(grouped), values_of(in_order)) << seed;
  }
}

}  // namespace
