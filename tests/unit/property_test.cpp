// What holds for any profile, tried on random ones with fixed seeds.
#include <random>
#include <set>

#include "input/saved.hpp"
#include "output/writers.hpp"
#include "tests/unit/helpers.hpp"

namespace {

using namespace sonde;
using model::Profile;
using model::Row;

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
      std::set<std::pair<std::size_t, std::string>> paths;
      for (std::uint64_t tries = 1 + below(20); tries > 0; --tries) {
        Row row{names_[below(names_.size())], model::RowKind::region, below(profile.rows.size())};
        row.visits = 1 + below(1000);
        if (paths.emplace(row.parent, row.name).second) profile.rows.push_back(row);
      }
      for (std::size_t index = profile.rows.size(); index-- > 0;) {
        Row& row = profile.rows[index];
        const std::uint64_t ns = row.ns_by_thread[0] +=
            1 + below(std::uint64_t{1} << (1 + below(40)));
        if (index > 0) profile.rows[row.parent].ns_by_thread[0] += ns;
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

template <class Rows>
Path path_of(const Rows& rows, std::size_t index) {
  Path path;
  for (; index > 0; index = rows[index].parent) path.push_back(rows[index].name);
  return path;
}

auto figures_of(const std::vector<Profile>& ranks) {
  std::map<std::pair<int, Path>, std::pair<std::uint64_t, std::uint64_t>> figures;
  for (const Profile& profile : ranks) {
    for (std::size_t index = 1; index < profile.rows.size(); ++index) {
      figures[{profile.rank, path_of(profile.rows, index)}] = {profile.rows[index].wall_ns(),
                                                               profile.rows[index].visits};
    }
  }
  return figures;
}

TEST(Property, EveryFormatGivesBackTheTimesAndCalls) {
  using enum output::Encoding;
  for (unsigned seed = 0; seed < seeds; ++seed) {
    const std::vector<Profile> job = Maker(seed).job();
    EXPECT_EQ(input::parse(output::sonde_profile.write(job, {})).profiles, job) << seed;
    for (const auto encoding : {json_split, json, cali, csv}) {
      const std::string file =
          output::region_profile.write(job, {.calls = true, .encoding = encoding});
      EXPECT_EQ(figures_of(input::parse(file).profiles), figures_of(job)) << seed << file;
    }
  }
}

TEST(Property, ExclusiveTimesSumToInclusiveOnes) {
  for (unsigned seed = 0; seed < seeds; ++seed) {
    const Profile profile = Maker(seed).job()[0];
    const model::Sheet sheet = output::runtime_report.tabulate(profile, {});
    std::vector<double> sums(sheet.entries.size());
    for (std::size_t index = sums.size(); index-- > 1;) {
      const model::Entry& entry = sheet.entries[index];
      sums[entry.parent] += sums[index] += entry.find(model::Figure::own_time)->sum;
      EXPECT_EQ(sums[index], static_cast<double>(profile.rows[index].wall_ns())) << seed;
    }
  }
}

/// But for the order of the rows, which is that of the ranks.
TEST(Property, MergingIsIndependentOfOrderAndGrouping) {
  const auto by_path = [](const model::Sheet& sheet) {
    std::map<Path, model::Entry> entries;
    for (std::size_t index = 0; index < sheet.entries.size(); ++index)
      (entries[path_of(sheet.entries, index)] = sheet.entries[index]).parent = 0;
    return entries;
  };
  for (unsigned seed = 0; seed < seeds; ++seed) {
    Maker maker(seed);
    std::vector<Profile> job = maker.job();
    const model::Sheet in_order = output::runtime_report.merged(job, {});
    maker.shuffle(job);
    const std::size_t cut = 1 + maker.below(job.size());
    model::Sheet grouped = output::runtime_report.merged(std::span(job).first(cut), {});
    if (cut < job.size())
      grouped.merge(output::runtime_report.merged(std::span(job).subspan(cut), {}));
    EXPECT_EQ(by_path(grouped), by_path(in_order)) << seed;
  }
}

}  // namespace
