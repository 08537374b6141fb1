// From cross sections to scores, for the host and the device.
//
// A miniapp's `Physics` is a functor from a Sample to an array of channels. It has the constants
// `rules` and `gpu_blocks`: how many blocks should fit on a multiprocessor when lookups are
// unsorted and so wait for memory. That limits their registers.
#pragma once

#include "miniapps/lookup/probe.hpp"

namespace lookup {

/// Small, since a block lasts as long as its slowest lookup.
constexpr unsigned gpu_block = 128;

struct Rules {
  int draws_per_lookup;  ///< that are set aside in a particle's stream
  double floor;          ///< a channel must be above this to count as the largest
};

/// 1 + the index of the largest channel; the lowest on ties.
template <class Channels>
HOST_DEVICE std::uint8_t score_of(const Channels& xs, Rules rules) {
  double largest = rules.floor;
  int index = 0;
  for (int c = 0; c < static_cast<int>(xs.size()); ++c) {
    if (xs[c] > largest) {
      largest = xs[c];
      index = c;
    }
  }
  return static_cast<std::uint8_t>(index + 1);
}

/// The stream that gives the first sample of a particle which does `lookups` in all.
HOST_DEVICE Random particle_stream(std::uint64_t particle, std::uint64_t lookups, Rules rules) {
  return Random{sampling_seed}.after(rules.draws_per_lookup * lookups * particle);
}

/// What a lookup's result does to the stream of its particle.
template <class Channels>
HOST_DEVICE void react(const Channels& xs, Random& random) {
  for (const double channel : xs) {
    if (channel > 1.0) random.draw();
  }
}

/// The summed scores of one particle. Each sample depends on the result of the last, so the lookups
/// of a particle cannot be reordered. `evaluate` gives the cross sections of a sample.
template <class Evaluate>
HOST_DEVICE std::uint64_t follow_particle(std::uint64_t particle, std::uint64_t lookups,
                                          Rules rules, Evaluate evaluate) {
  Random random = particle_stream(particle, lookups, rules);
  std::uint64_t score = 0;
  for (std::uint64_t lookup = 0; lookup < lookups; ++lookup) {
    const auto xs = evaluate(draw_sample(random));
    score += score_of(xs, rules);
    react(xs, random);
  }
  return score;
}

/// What one thread of a plain variant does.
template <class Physics>
struct Scorer {
  Physics physics;
  Probe probe;

  [[nodiscard]] HOST_DEVICE auto evaluate(Sample sample) const {
    const auto xs = physics(sample);
    probe.observe(sample, xs);
    return xs;
  }

  [[nodiscard]] HOST_DEVICE std::uint8_t look_up(Sample sample) const {
    constexpr Rules rules = Physics::rules;
    return score_of(evaluate(sample), rules);
  }

  [[nodiscard]] HOST_DEVICE std::uint8_t event(std::uint64_t index) const {
    Random random = event_stream(index);
    return look_up(draw_sample(random));
  }

  [[nodiscard]] HOST_DEVICE std::uint64_t history(std::uint64_t particle,
                                                  std::uint64_t lookups) const {
    constexpr Rules rules = Physics::rules;
    return follow_particle(particle, lookups, rules,
                           [&](Sample sample) { return evaluate(sample); });
  }
};

/// Sets of materials, a bit for each.
constexpr unsigned only(int material) { return 1U << static_cast<unsigned>(material); }
constexpr unsigned all_materials = only(material_count) - 1;

constexpr std::uint64_t checksum_of(std::uint64_t score) { return score % 999983; }

}  // namespace lookup
