// The samples of one collector, by their stacks, and how they become paths of a profile.
#pragma once

#include "core/collector.hpp"
#include "model/sample_clock.hpp"
#include "sources/sampler/blocked.hpp"
#include "sources/sampler/capture.hpp"
#include "sources/sampler/places.hpp"

namespace sonde::sampler {

/// The sampler's thread and the collector's share it, under the mutex of Code. Only write() calls
/// the host's allocator.
class SampleCounts {
 public:
  void add(const Sample& sample) {
    if (sample.activity != Activity::running && !request.by_wall_clock) return;
    Where where{sample.path, sample.thread, sample.activity, places_of(sample, code_)};
    // Blocked stacks are few, and their outer frames tell a helper thread from the user's.
    const std::size_t most = (where.is_blocked() ? 2 : 1) * most_whole_stacks;
    if (!request.with_callers && samples_.size() >= most) keep_inner_end(where.places, code_.map);
    if (request.by_wall_clock && sample.without_core.count > 0) {
      samples_[{where.path, where.thread, Activity::without_core,
                Places(where.places, &code_.memory)}] += sample.without_core;
    }
    samples_[std::move(where)] += sample.weight;
    if (sample.activity == Activity::running) covered_ns += sample.weight.ns;
  }

  /// `has_callers` says that a report shows call paths, and `is_visible` that the signal is SIGURG.
  void write(core::ProfileBuilder& builder, bool has_callers, bool is_visible) const {
    model::Profile& profile = builder.profile;
    std::map<std::uint32_t, std::uint32_t> threads = thread_numbers();
    double all_s = 0;
    double without_core_s = 0;
    for (const auto& [where, samples] : samples_) {
      const bool is_running = where.activity == Activity::running;
      const auto note = [&](const char* what, double amount) {
        const char* source = is_running ? "samples" : model::sample_clock::off_cpu;
        profile.caveats[source].omissions[what] += amount;
      };
      const double seconds = static_cast<double>(samples.ns) / 1e9;
      if (is_of_an_idle_helper(where)) {
        note("Seconds for which helper threads were blocked, which are left out", seconds);
        continue;
      }
      if (!add_path(builder, where, threads.at(where.thread), samples)) continue;
      all_s += seconds;
      if (where.activity == Activity::without_core) without_core_s += seconds;
      if (where.activity == Activity::blocked_unseen)
        note("Seconds of blocked time with no native stack, which this system does not show",
             seconds);
      const auto count = static_cast<double>(samples.count);
      if (has_callers && std::ranges::any_of(where.places, &stacks::Place::is_a_mark))
        note("Samples whose call path is cut, at (callers unknown) or (frames left out)", count);
      if (is_visible && is_running)
        note("Samples that were taken with SIGURG, which the program can see on this system",
             count);
    }
    if (without_core_s > all_s / 20) {
      profile.caveats[model::sample_clock::off_cpu].omissions
          ["Seconds of these samples in which a thread was ready to run, and had no core"] =
          without_core_s;
    }
  }

  core::Request request;  ///< with no frequency while the collector is stopped
  std::uint64_t dropped = 0;
  std::uint64_t covered_ns =
      0;  ///< of CPU time: by samples, dropped or not, and by Sonde's threads

 private:
  struct Where {
    core::PathId path;
    std::uint32_t thread;
    Activity activity;
    Places places;  ///< the innermost first

    [[nodiscard]] bool is_blocked() const { return activity >= Activity::blocked; }
    auto operator<=>(const Where&) const = default;
  };

  [[nodiscard]] bool is_of_an_idle_helper(const Where& where) const {
    return where.is_blocked() && where.thread != 0 &&
           !has_users_code(code_.functions.of(where.places));
  }

  /// Threads without a sample, such as Sonde's own, leave no gap in the numbers. Threads that were
  /// only blocked come last, so that the others have the same numbers by both clocks.
  [[nodiscard]] std::map<std::uint32_t, std::uint32_t> thread_numbers() const {
    std::map<std::uint32_t, std::uint32_t> numbers{{0, 0}};
    for (const bool is_blocked : {false, true}) {
      std::set<std::uint32_t> threads;
      for (const auto& [where, samples] : samples_) {
        if (where.is_blocked() == is_blocked && !is_of_an_idle_helper(where))
          threads.insert(where.thread);
      }
      for (const std::uint32_t thread : threads) numbers.try_emplace(thread, numbers.size());
    }
    return numbers;
  }

  /// False if the sample has no frame but Sonde's own.
  bool add_path(core::ProfileBuilder& builder, const Where& where, std::uint32_t thread,
                Weight samples) const {
    model::Profile& profile = builder.profile;
    const core::PathId row = builder.place_of(where.path);
    const model::Frame call = profile.tree[row];
    const std::string call_name(is_call(call.kind) ? call.name : "");
    const std::vector<stacks::Function> stack = code_.functions.of(where.places);
    std::string last_name;
    const std::vector<model::Frame> frames = where.is_blocked()
                                                 ? frames_of_blocked(stack, call_name, last_name)
                                                 : frames_of_sample(stack, call_name);
    if (frames.empty()) return false;
    const std::string number = std::to_string(thread);
    const char* clock = where.activity == Activity::running ? "" : model::sample_clock::off_cpu;
    core::PathId path =
        profile.tree.add(row, {.kind = model::FrameKind::thread, .name = number, .detail = clock});
    for (const model::Frame& frame : frames) path = profile.tree.add(path, frame);
    profile.add(path, "samples", samples.count);
    profile.add(path, "sample_time", samples.ns);
    return true;
  }

  stacks::Code& code_ = stacks::Code::get();
  std::pmr::map<Where, Weight> samples_{&code_.memory};
};

}  // namespace sonde::sampler
