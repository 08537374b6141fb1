#include "miniapps/xsbench/problem.hpp"

#include <array>

namespace xsbench {
namespace {

struct Known {
  int nuclides;
  int points;
  Workload work;
  std::uint64_t checksum;
};

constexpr auto known = std::to_array<Known>({
    {small_nuclides, default_points, {Mode::event, 17'000'000}, 945990},
    {large_nuclides, default_points, {Mode::event, 17'000'000}, 952131},
    {small_nuclides, default_points, {Mode::history, 34, 500'000}, 941535},
    {large_nuclides, default_points, {Mode::history, 34, 500'000}, 954318},
    {large_nuclides, xl_points, {Mode::event, 17'000'000}, 38202},
    {large_nuclides, xxl_points, {Mode::event, 17'000'000}, 33803},
    {small_nuclides, default_points, {Mode::event, 100'000}, 299541},
    {small_nuclides, default_points, {Mode::event, 1}, 2},
    {small_nuclides, 1000, {Mode::event, 1'000'000}, 29640},
    {small_nuclides, 2, {Mode::event, 1000}, 3095},
    {large_nuclides, 500, {Mode::event, 200'000}, 607082},
    {small_nuclides, 1000, {Mode::history, 34, 10'000}, 30585},
    {large_nuclides, 500, {Mode::history, 10, 2000}, 60429},
});

}  // namespace

std::optional<std::uint64_t> known_checksum(const Problem& problem, const Workload& work) {
  for (const Known& listed : known) {
    if (listed.nuclides == problem.nuclides && listed.points == problem.points &&
        listed.work == work) {
      return listed.checksum;
    }
  }
  return std::nullopt;
}

}  // namespace xsbench
