#include "miniapps/xsbench/problem.hpp"

#include <array>

namespace xsbench {
namespace {

struct Known {
  Problem problem;
  std::uint64_t checksum;
};

constexpr auto known = std::to_array<Known>({
    {{Mode::event, small_nuclides, default_points, 17'000'000}, 945990},
    {{Mode::event, large_nuclides, default_points, 17'000'000}, 952131},
    {{Mode::history, small_nuclides, default_points, 34, 500'000}, 941535},
    {{Mode::history, large_nuclides, default_points, 34, 500'000}, 954318},
    {{Mode::event, small_nuclides, default_points, 100'000}, 299541},
    {{Mode::event, small_nuclides, default_points, 1}, 2},
    {{Mode::event, small_nuclides, 1000, 1'000'000}, 29640},
    {{Mode::event, small_nuclides, 2, 1000}, 3095},
    {{Mode::event, large_nuclides, 500, 200'000}, 607082},
    {{Mode::history, small_nuclides, 1000, 34, 10'000}, 30585},
    {{Mode::history, large_nuclides, 500, 10, 2000}, 60429},
});

}  // namespace

std::optional<std::uint64_t> known_checksum(const Problem& problem) {
  for (const auto& [listed, checksum] : known) {
    if (listed.mode == problem.mode && listed.nuclides == problem.nuclides &&
        listed.points == problem.points && listed.lookups == problem.lookups &&
        listed.items() == problem.items()) {
      return checksum;
    }
  }
  return std::nullopt;
}

std::uint64_t scratch_bytes(const Problem& problem, const Method& method) {
  // A score, then an energy and a material, and a second copy of those where they are sorted.
  constexpr std::array<std::uint64_t, tuned_variant + 1> per_lookup{1, 20, 10, 10, 20, 20, 20, 18};
  constexpr std::uint64_t fixed = std::uint64_t{64} << 20U;  // tables, and buckets rounded up
  const std::uint64_t per_item = problem.mode == Mode::history ? 8 : per_lookup.at(method.variant);
  return method.batch * per_item + fixed;
}

}  // namespace xsbench
