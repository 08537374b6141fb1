#include "miniapps/xsbench/reference.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "miniapps/xsbench/physics.hpp"

namespace xsbench {
namespace {

/// Of the largest channel, or of 1. Rounding is about a thousand times less; fp32 would be more.
constexpr double tolerance = 1e-11;

Channels plain_xs(const DataView& data, Sample sample) {
  Channels sum{};
  for (int position = 0; position < data.list_sizes[sample.material]; ++position) {
    const int entry = sample.material * data.max_list + position;
    const Point* first = data.points_of(data.list_nuclides[entry]);
    const Point* last = first + data.points_per_nuclide - 1;
    const Point* high =
        std::ranges::upper_bound(first + 1, last, sample.energy, {}, &Point::energy);
    const Point* low = high - 1;
    const double weight = (sample.energy - low->energy) / (high->energy - low->energy);
    for (int c = 0; c < channel_count; ++c) {
      sum[c] += data.concentrations[entry] * (low->xs[c] + weight * (high->xs[c] - low->xs[c]));
    }
  }
  return sum;
}

auto key_of(const Observation& observation) {
  return std::pair(observation.sample.material, observation.sample.energy);
}

std::optional<std::string> lookup_difference(const Observation& found,
                                             const Observation& expected) {
  const auto lookup = [&] {
    return fmt::format("the lookup in material {} at energy {}", expected.sample.material,
                       expected.sample.energy);
  };
  if (key_of(found) != key_of(expected)) return lookup() + " is missing or has a twin";
  double scale = 1;
  for (const double xs : expected.xs) scale = std::max(scale, std::abs(xs));
  for (int c = 0; c < channel_count; ++c) {
    if (std::abs(found.xs[c] - expected.xs[c]) <= tolerance * scale) continue;  // a NaN goes on
    return fmt::format("channel {} of {} is {}, not {}", c, lookup(), found.xs[c], expected.xs[c]);
  }
  return std::nullopt;
}

}  // namespace

std::uint64_t watch_mask(const Problem& problem) {
  return std::bit_ceil((problem.total_lookups() >> 20U) + 1) - 1;
}

Answer reference_answer(const Problem& problem, const DataView& data, Batch items,
                        std::uint64_t mask) {
  Answer answer;
#pragma omp parallel
  {
    Answer own;
    const auto evaluate = [&](Sample sample) {
      const Channels xs = plain_xs(data, sample);
      if (Watch{mask}.chooses(sample.energy)) own.observations.push_back({sample, xs});
      return xs;
    };
#pragma omp for schedule(dynamic, 256)
    for (std::uint64_t item = items.first; item < items.first + items.size; ++item) {
      if (problem.mode == Mode::history) {
        own.score += follow_particle(item, problem.lookups, evaluate);
      } else {
        Random random = event_stream(item);
        own.score += score_of(evaluate(draw_sample(random)));
      }
    }
#pragma omp critical
    {
      answer.score += own.score;
      std::ranges::copy(own.observations, std::back_inserter(answer.observations));
    }
  }
  return answer;
}

std::optional<std::string> difference(Answer found, Answer expected) {
  if (found.observations.size() != expected.observations.size()) {
    return fmt::format("{} of the watched lookups were done, not {}", found.observations.size(),
                       expected.observations.size());
  }
  std::ranges::sort(found.observations, {}, key_of);
  std::ranges::sort(expected.observations, {}, key_of);
  for (std::size_t at = 0; at < found.observations.size(); ++at) {
    if (auto fault = lookup_difference(found.observations[at], expected.observations[at]))
      return fault;
  }
  if (found.score == expected.score) return std::nullopt;
  return fmt::format("the scores add up to {}, not {}", found.score, expected.score);
}

}  // namespace xsbench
