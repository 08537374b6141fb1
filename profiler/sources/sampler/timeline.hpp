// The samples of one collector in the order of time, for a trace.
#pragma once

#include "sources/sampler/blocked.hpp"
#include "sources/sampler/places.hpp"
#include "sources/sampler/thinned.hpp"

namespace sonde::sampler {

/// The sampler's thread and the collector's share it, under the mutex of Code. Only resolved()
/// calls the host's allocator. Nothing spills to disk, since the sampler's thread has none of the
/// program's descriptors.
class Timeline {
 public:
  void add(const Sample& sample, const core::Request& request) {
    if (!request.traces_samples) return;
    if (sample.activity == Activity::blocked_unseen && !request.by_wall_clock) return;
    const std::int32_t track = sample.thread == 0 ? 0 : sample.track;
    if (!std::in_range<std::uint16_t>(track)) return;
    const std::uint64_t ns = sample.weight.ns + sample.without_core.ns;
    if (ns == 0) return;
    Places places = places_of(sample, code_);
    if (stacks_.size() >= most_whole_stacks) keep_inner_end(places, code_.map);
    const auto next = static_cast<core::PathId>(stacks_.size());
    samples_.add({sample.at, ns, stacks_.try_emplace(std::move(places), next).first->second,
                  static_cast<std::uint16_t>(track), sample.activity != Activity::running});
  }

  /// As in a profile, a helper's waits and Sonde's own work are left out.
  [[nodiscard]] core::TimedSamples resolved() const {
    struct Stack {
      core::PathId path = core::root_path;
      bool has_users_code = false;
    };
    core::TimedSamples timed;
    std::vector<Stack> by_number(stacks_.size());
    for (const auto& [places, number] : stacks_) {
      const std::vector<stacks::Function> functions = code_.functions.of(places);
      Stack& stack = by_number[number];
      stack.has_users_code = has_users_code(functions);
      for (const model::Frame& frame : stacks::frames_of_sample(functions, ""))
        stack.path = timed.stacks.add(stack.path, frame);
    }
    timed.samples.reserve(samples_.kept().size());
    for (core::TimedSample sample : samples_.kept()) {
      const Stack& stack = by_number[sample.stack];
      const bool is_idle = sample.is_blocked && sample.track != 0 && !stack.has_users_code;
      sample.stack = stack.path;
      if (stack.path != core::root_path && !is_idle) timed.samples.push_back(sample);
    }
    std::ranges::sort(timed.samples, {},
                      [](const core::TimedSample& one) { return std::pair(one.track, one.at); });
    return timed;
  }

 private:
  static constexpr std::size_t most_samples = 500'000;  ///< 12 MB

  stacks::Code& code_ = stacks::Code::get();
  std::pmr::map<Places, core::PathId> stacks_{&code_.memory};  ///< with their numbers
  ThinnedSamples samples_{most_samples, &code_.memory};
};

}  // namespace sonde::sampler
