#include "miniapps/rsbench/problem.hpp"

#include <array>

namespace rsbench {
namespace {

struct Known {
  Problem problem;
  Workload work;
  std::uint64_t checksum;
};

constexpr Problem small{.nuclides = small_nuclides};
constexpr Problem large{};
constexpr Problem small_cold{.nuclides = small_nuclides, .has_doppler = false};
constexpr Problem large_cold{.has_doppler = false};

constexpr auto known = std::to_array<Known>({
    {small, {Mode::event, 10'200'000}, 880018},
    {small, {Mode::history, 34, 300'000}, 879693},
    {large, {Mode::event, 10'200'000}, 358389},
    {large, {Mode::history, 34, 300'000}, 351485},
    {small, {Mode::event, 100'000}, 351806},
    {small, {Mode::history, 34, 3000}, 358493},
    {large, {Mode::event, 100'000}, 356536},
    {large, {Mode::history, 34, 3000}, 363194},
    {small_cold, {Mode::event, 100'000}, 183638},
    {small_cold, {Mode::history, 34, 3000}, 186755},
    {large_cold, {Mode::event, 100'000}, 186215},
    {large_cold, {Mode::history, 34, 3000}, 190012},
});

}  // namespace

std::optional<std::uint64_t> known_checksum(const Problem& problem, const Workload& work) {
  for (const Known& listed : known) {
    if (listed.problem == problem && listed.work == work) return listed.checksum;
  }
  return std::nullopt;
}

}  // namespace rsbench
