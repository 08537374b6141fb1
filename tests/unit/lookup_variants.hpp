// Holds a backend's variants to the plain reference, in all channels of every lookup.
#pragma once

#include <fmt/core.h>

#include "miniapps/rsbench/backend.hpp"
#include "miniapps/rsbench/reference.hpp"
#include "miniapps/xsbench/backend.hpp"
#include "miniapps/xsbench/reference.hpp"
#include "tests/unit/helpers.hpp"

namespace lookup {

using miniapp::Simd;

/// On the GPU if the device is one, and otherwise with OpenMP.
class VariantChecks {
 public:
  explicit VariantChecks(miniapp::Device device = {}, Simd simd = Simd::automatic)
      : device_(std::move(device)), simd_(simd) {}

  /// Runs the work from item `first`, in a full batch and a short one.
  template <class Problem>
  void check(const Problem& problem, const Workload& work, int strategy,
             std::uint64_t first = 0) const {
    SCOPED_TRACE(fmt::format("strategy {}, {} items from {}, {}", strategy, work.items(), first,
                             testing::PrintToString(problem)));
    const auto data = make_dataset(problem);
    const std::uint64_t rest = work.items() / 8;
    const Plan plan{work, strategy, work.items() - rest, device_};
    const std::unique_ptr<Backend> backend = make(plan, data);
    Expected expected = reference_answer(reference_for(data), work, {first, work.items()}, 0);
    ASSERT_EQ(expected.lookups.size(), work.total_lookups());
    backend->watch({0, work.total_lookups() + 1});
    std::uint64_t score = backend->run({first, plan.batch});
    if (rest > 0) score += backend->run({first + plan.batch, rest});
    EXPECT_EQ(difference({score, backend->observations()}, std::move(expected)), std::nullopt);
  }

  void xsbench_plain() const {
    for (const Grid grid : {Grid::unionized, Grid::nuclide, Grid::hash}) {
      for (int strategy = 0; strategy < tuned_variant; ++strategy) {
        check(Xs{large_nuclides, 60, grid, 37}, {Mode::event, 5000}, strategy);
        check(Xs{small_nuclides, 2, grid, 1}, {Mode::event, 3}, strategy);
      }
      check(Xs{large_nuclides, 60, grid, 500}, {Mode::history, 7, 1001}, 0);
      check(Xs{small_nuclides, 300, grid, 10}, {Mode::history, 34, 1}, 0);
    }
  }

  /// From thousands of lookups in an interval to hundreds of intervals between lookups.
  void xsbench_tuned() const {
    for (const int points : {2, 3, 200, 11303}) {
      for (const std::uint64_t lookups : {1, 37, 2000, 150'000}) {
        const int nuclides = points < 1000 ? large_nuclides : small_nuclides;
        check(Xs{nuclides, points, Grid::hash, 2 * points}, {Mode::event, lookups}, tuned_variant);
      }
    }
    check(Xs{small_nuclides, 1000, Grid::hash, 3}, {Mode::event, 50'000}, tuned_variant);
    // Each of the GPU's kernels, with a stage that holds few of a sparse material's nuclides or
    // none.
    for (const std::uint64_t lookups : {30'000, 100'000, 200'000}) {
      check(Xs{small_nuclides, 300, Grid::hash, 20}, {Mode::event, lookups}, tuned_variant);
    }
  }

  /// Each lookup lies in a segment of water's that is a millionth as long as the way to the next.
  void xsbench_steep_segments() const {
    constexpr int lookups = 200;
    constexpr int in_water = 24;
    constexpr int points = 2 * lookups;
    const auto data = make_dataset(Xs{small_nuclides, points, Grid::hash, points});
    const auto own = data.points.span().subspan(std::size_t{in_water} * points, points);
    Random random = event_stream(0);
    for (int at = 0; at < points; at += 2) {
      const double energy = draw_sample(random).energy;
      own[at].energy = energy - 1e-9;
      own[at + 1].energy = energy + 1e-9;
    }
    std::ranges::sort(own, {}, &xsbench::Point::energy);
    fill_index(data);

    // A plan for many lookups, so that a lane of the GPU takes several.
    const Workload work{Mode::event, 1'000'000};
    const auto backend = make({work, tuned_variant, work.lookups, device_}, data);
    for (std::uint64_t first = 0; first < lookups; first += 20) {
      backend->watch({0, 21});
      const std::uint64_t score = backend->run({first, 20});
      EXPECT_EQ(difference({score, backend->observations()},
                           reference_answer(reference_for(data), work, {first, 20}, 0)),
                std::nullopt);
    }
  }

  /// Only on a GPU.
  void tuned_history() const {
    for (const std::uint64_t particles : {1, 101, 9000}) {
      check(Xs{large_nuclides, 10, Grid::hash, 20}, {Mode::history, 5, particles}, tuned_variant);
      check(Xs{small_nuclides, 900, Grid::hash, 1800}, {Mode::history, 1, particles},
            tuned_variant);
      check(Rs{small_nuclides, 30, 10}, {Mode::history, 4, particles}, tuned_variant);
    }
    check(Xs{small_nuclides, 50, Grid::hash, 100}, {Mode::history, 34, 100}, tuned_variant,
          5'000'000'000);
  }

  void rsbench_plain() const {
    for (const bool has_doppler : {true, false}) {
      check(Rs{large_nuclides, 100, 10, has_doppler}, {Mode::event, 2000}, 0);
      check(Rs{small_nuclides, 3, 7, has_doppler}, {Mode::event, 2000}, fully_sorted);
      check(Rs{400, 60, 4, has_doppler}, {Mode::history, 7, 101}, 0);
    }
  }

  /// From one window for all lookups to one for each, and from empty windows to long ones.
  void rsbench_tuned() const {
    for (const bool has_doppler : {true, false}) {
      for (const auto& [poles, windows] : {std::pair(1, 1), {40, 1}, {1000, 100}, {900, 2000}}) {
        for (const std::uint64_t lookups : {1, 37, 6000}) {
          check(Rs{small_nuclides, poles, windows, has_doppler}, {Mode::event, lookups},
                tuned_variant);
        }
      }
    }
    check(Rs{}, {Mode::event, 5000}, tuned_variant);
  }

  void offsets_past_32_bits() const {
    constexpr std::uint64_t first = 5'000'000'000;
    const auto check_each = [&](const auto& problem) {
      for (const int strategy : {0, fully_sorted, tuned_variant}) {
        check(problem, {Mode::event, 3000}, strategy, first);
      }
      check(problem, {Mode::history, 34, 100}, 0, first);
    };
    check_each(Xs{small_nuclides, 50, Grid::hash, 100});
    check_each(Rs{small_nuclides, 30, 10});
  }

 private:
  using Grid = xsbench::Grid;
  using Xs = xsbench::Problem;
  using Rs = rsbench::Problem;

  template <class Dataset>
  [[nodiscard]] std::unique_ptr<Backend> make(const Plan& plan, const Dataset& data) const {
#if SONDE_WITH_CUDA
    if (device_.gpu >= 0) return make_cuda_backend(plan, data);
#endif
    return make_openmp_backend(plan, data, simd_);
  }

  miniapp::Device device_;
  Simd simd_;
};

}  // namespace lookup
