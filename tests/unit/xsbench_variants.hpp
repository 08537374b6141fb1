// Holds a backend's variants to the plain reference, in all five channels of every lookup.
#pragma once

#include <fmt/core.h>

#include "miniapps/xsbench/backend.hpp"
#include "miniapps/xsbench/reference.hpp"
#include "tests/unit/helpers.hpp"

namespace xsbench {

inline void expect_reference_answer(Backend& backend, const Problem& problem, const Dataset& data,
                                    const std::vector<Batch>& batches) {
  const Batch all{batches.front().first,
                  batches.back().first + batches.back().size - batches.front().first};
  Answer expected = reference_answer(problem, data.view(), all, 0);
  ASSERT_EQ(expected.observations.size(), all.size * problem.total_lookups() / problem.items());
  backend.watch({0, expected.observations.size() + 1});
  std::uint64_t score = 0;
  for (const Batch batch : batches) score += backend.run(batch);
  EXPECT_EQ(difference({score, backend.observations()}, std::move(expected)), std::nullopt);
}

class VariantChecks {
 public:
  VariantChecks(MakeBackend make, miniapp::Device device)
      : make_(make), device_(std::move(device)) {}

  /// Runs the problem from item `first`, in a full batch and a short one.
  void check(const Problem& problem, Method method, std::uint64_t first = 0) const {
    SCOPED_TRACE(fmt::format("variant {}, grid {}, {} x {} points, {} items from {}",
                             method.variant, static_cast<int>(method.grid), problem.nuclides,
                             problem.points, problem.items(), first));
    const std::uint64_t rest = problem.items() / 8;
    method.batch = problem.items() - rest;
    std::vector<Batch> batches{{first, method.batch}};
    if (rest > 0) batches.push_back({first + method.batch, rest});
    const Dataset data = make_dataset(problem, method);
    expect_reference_answer(*make_({problem, method, device_}, data), problem, data, batches);
  }

  void plain_variants() const {
    for (const Grid grid : {Grid::unionized, Grid::nuclide, Grid::hash}) {
      for (int variant = 0; variant < tuned_variant; ++variant) {
        check({Mode::event, large_nuclides, 60, 5000}, {grid, 37, variant});
        check({Mode::event, small_nuclides, 2, 3}, {grid, 1, variant});
      }
    }
  }

  void history() const {
    for (const Grid grid : {Grid::unionized, Grid::nuclide, Grid::hash}) {
      check({Mode::history, large_nuclides, 60, 7, 1001}, {grid, 500});
      check({Mode::history, small_nuclides, 300, 34, 1}, {grid, 10});
    }
  }

  /// From thousands of lookups in an interval to hundreds of intervals between lookups.
  void tuned(Simd simd = Simd::automatic) const {
    for (const int points : {2, 3, 200, 11303}) {
      for (const std::uint64_t lookups : {1, 37, 2000, 150'000}) {
        const int nuclides = points < 1000 ? large_nuclides : small_nuclides;
        check({Mode::event, nuclides, points, lookups},
              {Grid::hash, 2 * points, tuned_variant, 0, simd});
      }
    }
    check({Mode::event, small_nuclides, 1000, 50'000}, {Grid::hash, 3, tuned_variant, 0, simd});
  }

  void offsets_past_32_bits() const {
    constexpr std::uint64_t first = 5'000'000'000;
    for (const int variant : {0, 6, tuned_variant}) {
      check({Mode::event, small_nuclides, 50, 3000}, {Grid::hash, 100, variant}, first);
    }
    check({Mode::history, small_nuclides, 50, 34, 100}, {Grid::hash, 100}, first);
  }

 private:
  MakeBackend make_;
  miniapp::Device device_;
};

}  // namespace xsbench
