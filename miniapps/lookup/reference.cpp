#include "miniapps/lookup/reference.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <span>

namespace lookup {
namespace {

// As shares of a result's scale. Rounding is a thousand times less than the first; fp32 is more.
constexpr double tolerance = 1e-11;
constexpr double tie = 1e-15;

bool has_tie(std::span<const double> xs, double scale) {
  const double largest = std::ranges::max(xs);
  return std::ranges::count_if(
             xs, [&](double channel) { return largest - channel <= tie * scale; }) > 1;
}

auto key_of(const Observation& observation) {
  return std::pair(observation.sample.material, observation.sample.energy);
}

std::optional<std::string> lookup_difference(const Observation& found,
                                             const Expected::Lookup& expected) {
  const auto lookup = [&] {
    return fmt::format("the lookup in material {} at energy {}", expected.sample.material,
                       expected.sample.energy);
  };
  if (key_of(found) != key_of(expected)) return lookup() + " is missing or has a twin";
  for (std::size_t c = 0; c < found.xs.size(); ++c) {
    if (std::abs(found.xs[c] - expected.xs[c]) <= tolerance * expected.scale)
      continue;  // a NaN goes on
    return fmt::format("channel {} of {} is {}, not {}", c, lookup(), found.xs[c], expected.xs[c]);
  }
  return std::nullopt;
}

}  // namespace

std::uint64_t watch_mask(const Workload& work) {
  return std::bit_ceil((work.total_lookups() >> 20U) + 1) - 1;
}

Expected reference_answer(const Reference& reference, const Workload& work, Batch items,
                          std::uint64_t mask) {
  Expected answer;
#pragma omp parallel
  {
    Expected own;
    Reference::Result last{};
    const auto evaluate = [&](Sample sample) {
      last = reference.evaluate(sample);
      if (Watch{mask}.chooses(sample.energy))
        own.lookups.push_back({{sample, last.xs}, last.scale});
      const std::span<const double> xs(last.xs.data(), reference.channels);
      if (has_tie(xs, last.scale)) own.tolerance += reference.channels - 1;
      return xs;
    };
#pragma omp for schedule(dynamic, 256)
    for (std::uint64_t item = items.first; item < items.first + items.size; ++item) {
      if (work.mode == Mode::history) {
        own.score += follow_particle(item, work.lookups, reference.rules, evaluate);
      } else {
        Random random = event_stream(item);
        own.score += score_of(evaluate(draw_sample(random)), reference.rules);
      }
    }
#pragma omp critical
    {
      answer.score += own.score;
      answer.tolerance += own.tolerance;
      std::ranges::copy(own.lookups, std::back_inserter(answer.lookups));
    }
  }
  return answer;
}

std::optional<std::string> difference(Answer found, Expected expected) {
  if (found.observations.size() != expected.lookups.size()) {
    return fmt::format("{} of the watched lookups were done, not {}", found.observations.size(),
                       expected.lookups.size());
  }
  std::ranges::sort(found.observations, {}, key_of);
  std::ranges::sort(expected.lookups, {}, key_of);
  for (std::size_t at = 0; at < found.observations.size(); ++at) {
    if (auto fault = lookup_difference(found.observations[at], expected.lookups[at])) return fault;
  }
  const auto [lower, higher] = std::minmax(found.score, expected.score);
  if (higher - lower <= expected.tolerance) return std::nullopt;
  return fmt::format("the scores add up to {}, not {}", found.score, expected.score);
}

}  // namespace lookup
